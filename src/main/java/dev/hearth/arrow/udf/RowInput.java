package dev.hearth.arrow.udf;

import com.google.common.collect.AbstractIterator;
import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.ChunkBuilder;
import dev.hearth.arrow.column.Layout;
import dev.hearth.arrow.plan.Batches;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Reads UDF arguments from rows, as a filter or a projection produces them, and queues the
 * pass-through columns in {@link WaitingColumns}.
 */
final class RowInput extends AbstractIterator<Chunk> {
  private static final int CHUNK_ROWS = 2500;

  private final Iterator<InternalRow> rows;
  private final WaitingColumns waiting;
  private final List<Layout> keptLayouts;
  private final int[] keptOrdinals;
  private final List<Layout> argumentLayouts;
  private final MutableProjection toArguments;

  RowInput(
      Iterator<InternalRow> rows,
      Seq<Attribute> input,
      Seq<Attribute> kept,
      List<Expression> arguments,
      WaitingColumns waiting,
      int partition) {
    this.rows = rows;
    this.waiting = waiting;
    keptLayouts = Layout.of(kept);
    keptOrdinals = Batches.ordinals(kept, input).stream().mapToInt(Integer::intValue).toArray();
    argumentLayouts = ComputedArguments.layoutsOf(arguments);
    toArguments = ComputedArguments.projection(arguments, input, partition);
  }

  @Override
  protected @Nullable Chunk computeNext() {
    if (!rows.hasNext()) {
      return endOfData();
    }
    ChunkBuilder kept = ChunkBuilder.forAtMost(CHUNK_ROWS, keptLayouts);
    ChunkBuilder arguments = ChunkBuilder.forAtMost(CHUNK_ROWS, argumentLayouts);
    do {
      InternalRow row = rows.next();
      kept.append(row, keptOrdinals);
      arguments.append(toArguments.apply(row));
    } while (kept.rows() < CHUNK_ROWS && !kept.isFull() && !arguments.isFull() && rows.hasNext());
    waiting.add(kept.build());
    return arguments.build();
  }
}
