package dev.hearth.arrow.cache;

import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;
import scala.math.Ordering;

/**
 * The statistics by which a filter skips cached batches. For each column they are the minimum, the
 * maximum, the null count, the row count and the size, in the order that Spark expects.
 *
 * <p>Bounds follow SQL's ordering, in which NaN is the greatest number and strings have a
 * collation. Spark's own collectors ignore NaN, and so skip batches that match.
 */
final class Statistics {
  private static final int BOUND_BYTES = 256;

  private Statistics() {}

  static InternalRow of(Chunk chunk) {
    List<Object> fields = new ArrayList<>();
    for (Column column : chunk.columns()) {
      addBounds(column.inArrowLayout(), fields);
      fields.add(column.numNulls());
      fields.add(chunk.rows());
      fields.add(column.sizeOf(0, chunk.rows()));
    }
    return new GenericInternalRow(fields.toArray());
  }

  /** Whether it is safe to skip batches by testing this predicate against their bounds. */
  static boolean canJudge(Expression predicate) {
    if (predicate instanceof IsNull || predicate instanceof IsNotNull) {
      return true;
    }
    // Under a collation, a string can have the prefix although it lies outside the range of the
    // bounds' prefixes.
    if (predicate instanceof StartsWith startsWith
        && !isBinaryCollated(startsWith.left().dataType())) {
      return false;
    }
    List<Expression> children = CollectionConverters.asJava(predicate.children());
    return children.stream().allMatch(Statistics::canJudge);
  }

  private static void addBounds(Column column, List<Object> fields) {
    IntBinaryOperator order = orderOf(column);
    int least = -1;
    int greatest = -1;
    for (int row = 0; order != null && row < column.length(); row++) {
      if (column.isNullAt(row)) {
        continue;
      }
      if (least < 0 || order.applyAsInt(row, least) < 0) {
        least = row;
      }
      if (greatest < 0 || order.applyAsInt(row, greatest) > 0) {
        greatest = row;
      }
    }
    fields.add(least < 0 ? null : bound(column, least, false));
    fields.add(greatest < 0 ? null : bound(column, greatest, true));
  }

  /**
   * Truncates a long string, since the bounds of a few large rows could otherwise outweigh their
   * batch. A truncated upper bound ends in 0xFF, so that it stays an upper bound.
   */
  private static Object bound(Column column, int row, boolean upper) {
    Object value = valuesOf(column).apply(row);
    if (value instanceof UTF8String text && isBinaryCollated(column.dataType())) {
      for (int end = BOUND_BYTES; end < text.numBytes(); end++) {
        int next = Byte.toUnsignedInt(text.getByte(end));
        // Cut at a character boundary, and only before a byte that 0xFF exceeds.
        if ((next & 0xC0) != 0x80 && next != 0xFF) {
          int start = column.offsets()[row];
          byte[] cut = Arrays.copyOfRange(column.data(), start, start + end + (upper ? 1 : 0));
          Arrays.fill(cut, end, cut.length, (byte) 0xFF);
          return UTF8String.fromBytes(cut);
        }
      }
    }
    return InternalRow.copyValue(value);
  }

  /** Compares two rows, or is null for a type that Spark's batch filter never compares. */
  private static @Nullable IntBinaryOperator orderOf(Column column) {
    if (isBinaryCollated(column.dataType())) {
      byte[] data = column.data();
      int[] offsets = column.offsets();
      return (a, b) ->
          Arrays.compareUnsigned(
              data, offsets[a], offsets[a + 1], data, offsets[b], offsets[b + 1]);
    }
    return switch (column.layout().kind()) {
      case LONG -> (a, b) -> Long.compare(column.getLong(a), column.getLong(b));
      case INT -> (a, b) -> Integer.compare(column.getInt(a), column.getInt(b));
      case DOUBLE -> (a, b) -> Double.compare(column.getDouble(a), column.getDouble(b));
      case BOOLEAN, BYTE, SHORT, FLOAT, DECIMAL, STRING -> {
        Ordering<Object> order = TypeUtils.getInterpretedOrdering(column.dataType());
        IntFunction<Object> values = valuesOf(column);
        Object[] boxed = IntStream.range(0, column.length()).mapToObj(values).toArray();
        yield (a, b) -> order.compare(boxed[a], boxed[b]);
      }
      default -> null;
    };
  }

  private static IntFunction<Object> valuesOf(Column column) {
    var getter = InternalRow.getAccessor(column.dataType(), true);
    ColumnarArray values = new ColumnarArray(column, 0, column.length());
    return row -> getter.apply(values, row);
  }

  private static boolean isBinaryCollated(DataType type) {
    return type instanceof StringType string && string.isUTF8BinaryCollation();
  }
}
