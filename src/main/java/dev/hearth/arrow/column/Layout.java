package dev.hearth.arrow.column;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.types.PhysicalBinaryViewType;
import org.apache.spark.sql.catalyst.types.PhysicalDataType;
import org.apache.spark.sql.catalyst.types.PhysicalIntegerType;
import org.apache.spark.sql.catalyst.types.PhysicalLongType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VariantType;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * How a {@link Column} stores one SQL type.
 *
 * @param type the SQL type, or the one that a user-defined type is stored as
 */
public record Layout(DataType type, Kind kind, List<Layout> children) {

  /** The buffers of each kind are those of the Arrow format, except where noted. */
  public enum Kind {
    NULL(0),
    BOOLEAN(0),
    BYTE(1),
    SHORT(2),
    INT(4),
    LONG(8),
    FLOAT(4),
    DOUBLE(8),
    DECIMAL(16),
    STRING(0),
    BINARY(0),
    /** Spark's own bytes of a geometry or geography, which Arrow would split and re-encode. */
    SPATIAL(0),
    /**
     * Months, days and microseconds as children, because Arrow's nanoseconds overflow at 292 years.
     */
    INTERVAL(0),
    VARIANT(0),
    STRUCT(0),
    ARRAY(0),
    MAP(0);

    private final int width;

    Kind(int width) {
      this.width = width;
    }

    /** The bytes of one value, or zero if values have no fixed number of whole bytes. */
    public int width() {
      return width;
    }

    /** Whether offsets point into a buffer of bytes. */
    public boolean isBytes() {
      return this == STRING || this == BINARY || this == SPATIAL;
    }

    /** Whether offsets point into the only child. */
    public boolean isList() {
      return this == ARRAY || this == MAP;
    }

    public boolean hasOffsets() {
      return isBytes() || isList();
    }
  }

  public Layout {
    children = List.copyOf(children);
  }

  public static List<Layout> of(Seq<Attribute> attributes) {
    return CollectionConverters.asJava(attributes).stream()
        .map(attribute -> of(attribute.dataType()))
        .toList();
  }

  public static Layout of(DataType type) {
    if (type instanceof UserDefinedType<?> userDefined) {
      return of(userDefined.sqlType());
    }
    if (type instanceof ArrayType array) {
      return nested(type, Kind.ARRAY, array.elementType());
    }
    if (type instanceof MapType map) {
      StructType entry = new StructType().add("key", map.keyType()).add("value", map.valueType());
      return nested(type, Kind.MAP, entry);
    }
    if (type instanceof StructType struct) {
      return new Layout(
          type, Kind.STRUCT, Arrays.stream(struct.fields()).map(f -> of(f.dataType())).toList());
    }
    if (type instanceof VariantType) {
      return nested(type, Kind.VARIANT, DataTypes.BinaryType, DataTypes.BinaryType);
    }
    if (type instanceof CalendarIntervalType) {
      return nested(
          type, Kind.INTERVAL, DataTypes.IntegerType, DataTypes.IntegerType, DataTypes.LongType);
    }
    return new Layout(type, flatKind(type), List.of());
  }

  /** Whether values are arrays, maps or structs. */
  public boolean isNested() {
    return kind == Kind.STRUCT || kind.isList();
  }

  public boolean hasFixedWidth() {
    return kind.width() > 0 || kind == Kind.BOOLEAN || kind == Kind.NULL;
  }

  /** About the bytes that a builder sets aside for a row before it has seen the row. */
  long reservedRowSize() {
    return kind.hasOffsets()
        ? Integer.BYTES
        : Math.max(1, kind.width()) + children.stream().mapToLong(Layout::reservedRowSize).sum();
  }

  private static Layout nested(DataType type, Kind kind, DataType... children) {
    return new Layout(type, kind, Arrays.stream(children).map(Layout::of).toList());
  }

  private static Kind flatKind(DataType type) {
    PhysicalDataType physical = PhysicalDataType.apply(type);
    if (physical instanceof PhysicalLongType) {
      return Kind.LONG;
    } else if (physical instanceof PhysicalIntegerType) {
      return Kind.INT;
    } else if (physical instanceof PhysicalBinaryViewType) {
      return Kind.SPATIAL;
    } else if (type instanceof StringType) {
      return Kind.STRING;
    } else if (type instanceof DoubleType) {
      return Kind.DOUBLE;
    } else if (type instanceof FloatType) {
      return Kind.FLOAT;
    } else if (type instanceof DecimalType) {
      return Kind.DECIMAL;
    } else if (type instanceof BooleanType) {
      return Kind.BOOLEAN;
    } else if (type instanceof ByteType) {
      return Kind.BYTE;
    } else if (type instanceof ShortType) {
      return Kind.SHORT;
    } else if (type instanceof BinaryType) {
      return Kind.BINARY;
    } else if (type instanceof NullType) {
      return Kind.NULL;
    }
    throw new IllegalArgumentException("A column cannot hold the type " + type.catalogString());
  }
}
