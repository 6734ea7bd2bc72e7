package dev.hearth.arrow.cache;

import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.Column;
import dev.hearth.arrow.column.Layout;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnarArray;
import scala.Function2;
import scala.jdk.javaapi.CollectionConverters;
import scala.math.Ordering;

/**
 * What is known of a cached batch without decoding it: for each column the least and the greatest
 * value, the nulls, the rows and the bytes, in the order in which Spark's batch filter reads them.
 *
 * <p>Bounds follow SQL's order, in which NaN is the greatest number and strings have a collation.
 * Spark's own collectors leave NaN out, and so skip batches that match.
 */
final class Statistics {
  private Statistics() {}

  static InternalRow of(Chunk chunk) {
    List<Object> fields = new ArrayList<>();
    for (Column column : chunk.columns()) {
      addBounds(column, fields);
      fields.add(column.numNulls());
      fields.add(chunk.rows());
      fields.add(column.sizeOf(0, chunk.rows()));
    }
    return new GenericInternalRow(fields.toArray());
  }

  /** Whether a batch may be skipped on the strength of what this predicate says of its bounds. */
  static boolean canJudge(Expression predicate) {
    if (predicate instanceof IsNull || predicate instanceof IsNotNull) {
      return true;
    }
    // Under a collation, the strings with one prefix do not lie between the bounds' prefixes.
    if (predicate instanceof StartsWith startsWith
        && !(startsWith.left().dataType() instanceof StringType string
            && string.isUTF8BinaryCollation())) {
      return false;
    }
    List<Expression> children = CollectionConverters.asJava(predicate.children());
    return children.stream().allMatch(Statistics::canJudge);
  }

  private static void addBounds(Column column, List<Object> fields) {
    Object least = null;
    Object greatest = null;
    if (hasBounds(column.layout())) {
      DataType type = column.dataType();
      Ordering<Object> order = TypeUtils.getInterpretedOrdering(type);
      Function2<SpecializedGetters, Object, Object> getter = InternalRow.getAccessor(type, true);
      ColumnarArray values = new ColumnarArray(column, 0, column.length());
      for (int row = 0; row < column.length(); row++) {
        Object value = getter.apply(values, row);
        if (value == null) {
          continue;
        }
        if (least == null || order.compare(value, least) < 0) {
          least = value;
        }
        if (greatest == null || order.compare(value, greatest) > 0) {
          greatest = value;
        }
      }
    }
    fields.add(InternalRow.copyValue(least));
    fields.add(InternalRow.copyValue(greatest));
  }

  private static boolean hasBounds(Layout layout) {
    return switch (layout.kind()) {
      case BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, DECIMAL, STRING -> true;
      default -> false;
    };
  }
}
