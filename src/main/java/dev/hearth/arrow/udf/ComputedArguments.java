package dev.hearth.arrow.udf;

import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.ChunkBuilder;
import dev.hearth.arrow.column.Layout;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Evaluates the arguments that are expressions and not plain columns, a row at a time. */
final class ComputedArguments {
  private final List<Layout> layouts;
  private final UnaryOperator<InternalRow> evaluate;

  ComputedArguments(List<Expression> expressions, Seq<Attribute> input, int partition) {
    layouts = layoutsOf(expressions);
    Seq<Attribute> read =
        input
            .toList()
            .filter(column -> expressions.stream().anyMatch(e -> e.references().contains(column)));
    if (expressions.isEmpty()) {
      evaluate = UnaryOperator.identity();
    } else if (Layout.of(read).stream().anyMatch(Layout::isNested)) {
      // ColumnarArray and ColumnarRow cannot read or copy every nested type, but UnsafeRow can.
      UnsafeProjection toBinary = UnsafeProjection.create(read.toList().map(a -> a), input);
      MutableProjection projection = projection(expressions, read, partition);
      evaluate = row -> projection.apply(toBinary.apply(row));
    } else {
      evaluate = projection(expressions, input, partition)::apply;
    }
  }

  static List<Layout> layoutsOf(List<Expression> expressions) {
    return expressions.stream().map(expression -> Layout.of(expression.dataType())).toList();
  }

  static MutableProjection projection(
      List<Expression> expressions, Seq<Attribute> input, int partition) {
    MutableProjection projection =
        MutableProjection.create(CollectionConverters.asScala(expressions).toList(), input);
    projection.initialize(partition);
    return projection;
  }

  /** The values for the chunk's rows from {@code first} on: all, or fewer if they are large. */
  Chunk from(Chunk chunk, int first) {
    if (layouts.isEmpty()) {
      return new Chunk(chunk.rows() - first, List.of());
    }
    ColumnarBatch batch = chunk.toBatch();
    ChunkBuilder values = ChunkBuilder.forAtMost(chunk.rows() - first, layouts);
    for (int row = first; row < chunk.rows() && !values.isFull(); row++) {
      values.append(evaluate.apply(batch.getRow(row)));
    }
    return values.build();
  }
}
