package dev.hearth.arrow.udf;

import com.google.common.collect.AbstractIterator;
import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.Layout;
import dev.hearth.arrow.plan.Batches;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Reads UDF arguments from a columnar source, and queues the pass-through columns in {@link
 * WaitingColumns}. Each batch is copied before the next is requested, so the source may reuse or
 * free it.
 */
final class BatchInput extends AbstractIterator<Chunk> {
  private final Iterator<ColumnarBatch> batches;
  private final WaitingColumns waiting;
  private final BatchCopier copier;
  private final List<Integer> keptOrdinals;
  private final List<Integer> plainOrdinals = new ArrayList<>();
  private final List<Integer> argumentOrder = new ArrayList<>();
  private final ComputedArguments computed;
  private ColumnarBatch batch = Chunk.EMPTY.toBatch();
  private int copiedRows;
  private Chunk current = Chunk.EMPTY;
  private int position;

  BatchInput(
      Iterator<ColumnarBatch> batches,
      Seq<Attribute> input,
      Seq<Attribute> kept,
      List<Expression> arguments,
      WaitingColumns waiting,
      int partition) {
    this.batches = batches;
    this.waiting = waiting;
    AttributeSet wanted = AttributeSet.apply(kept.toList().<Expression>map(column -> column));
    for (Expression argument : arguments) {
      wanted = wanted.$plus$plus(argument.references());
    }
    Seq<Attribute> used = input.toList().filter(wanted::contains);
    List<SourceColumn> columns = new ArrayList<>();
    for (int ordinal : Batches.ordinals(used, input)) {
      columns.add(new SourceColumn(Layout.of(input.apply(ordinal).dataType()), ordinal));
    }
    copier = new BatchCopier(columns);
    keptOrdinals = Batches.ordinals(kept, used);
    List<Expression> expressions =
        arguments.stream().filter(argument -> !(argument instanceof Attribute)).toList();
    computed = new ComputedArguments(expressions, used, partition);
    int nextComputed = 0;
    for (Expression argument : arguments) {
      if (argument instanceof Attribute column) {
        argumentOrder.add(expressions.size() + plainOrdinals.size());
        plainOrdinals.add(used.indexWhere(other -> other.exprId().equals(column.exprId())));
      } else {
        argumentOrder.add(nextComputed++);
      }
    }
  }

  @Override
  protected @Nullable Chunk computeNext() {
    if (position == current.rows()) {
      if (!hasRowsToCopy()) {
        return endOfData();
      }
      current = copier.copy(batch, copiedRows, batch.numRows() - copiedRows);
      copiedRows += current.rows();
      position = 0;
      waiting.add(current.select(keptOrdinals));
    }
    Chunk values = computed.from(current, position);
    Chunk plain = current.select(plainOrdinals).slice(position, values.rows());
    position += values.rows();
    return values.beside(plain).select(argumentOrder);
  }

  /**
   * Frees the current batch. Some sources leave that to their reader, and Spark's own reader does
   * it too.
   */
  void releaseBatch() {
    ColumnarBatch done = batch;
    batch = Chunk.EMPTY.toBatch();
    copiedRows = 0;
    done.closeIfFreeable();
  }

  private boolean hasRowsToCopy() {
    while (copiedRows == batch.numRows()) {
      releaseBatch();
      if (!batches.hasNext()) {
        return false;
      }
      batch = batches.next();
    }
    return true;
  }
}
