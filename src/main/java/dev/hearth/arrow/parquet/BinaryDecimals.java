package dev.hearth.arrow.parquet;

import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ArrowHooks;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.execution.datasources.parquet.ParquetVectorUpdater;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedValuesReader;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/**
 * Reads decimals of up to 18 digits that a file stores as byte arrays of varying length. Spark's
 * vectors hold such decimals as ints or longs, and its vectorized reader does not convert them.
 */
public final class BinaryDecimals {
  private BinaryDecimals() {}

  /** Runs in place of {@link ArrowHooks#PARQUET_UPDATER}. */
  public static ParquetVectorUpdater updater(Call call) {
    ParquetVectorUpdater sparks = call.proceed();
    PrimitiveType stored = call.<ColumnDescriptor>argument(0).getPrimitiveType();
    Object wanted = call.argument(1);
    return wanted instanceof DecimalType type
            && type.precision() <= Decimal.MAX_LONG_DIGITS()
            && stored.getPrimitiveTypeName() == PrimitiveTypeName.BINARY
            && stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
        ? new NumberUpdater(decimal.getScale(), type)
        : sparks;
  }

  /** The dictionary of a column of byte arrays, which also gives numbers if they are decimals. */
  static Dictionary dictionary(Dictionary bytes, PrimitiveType stored) {
    return stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation
        ? new UnscaledDictionary(bytes)
        : bytes;
  }

  private static final class UnscaledDictionary extends Dictionary {
    private final Dictionary bytes;

    UnscaledDictionary(Dictionary bytes) {
      super(bytes.getEncoding());
      this.bytes = bytes;
    }

    @Override
    public int getMaxId() {
      return bytes.getMaxId();
    }

    @Override
    public Binary decodeToBinary(int id) {
      return bytes.decodeToBinary(id);
    }

    @Override
    public int decodeToInt(int id) {
      return Math.toIntExact(decodeToLong(id));
    }

    @Override
    public long decodeToLong(int id) {
      return new BigInteger(decodeToBinary(id).getBytesUnsafe()).longValueExact();
    }
  }

  private static final class NumberUpdater implements ParquetVectorUpdater {
    /** Spark's readers hand out a byte array only by putting it into a vector. */
    private final WritableColumnVector oneValue = new OnHeapColumnVector(1, DataTypes.BinaryType);

    private final int storedScale;
    private final DecimalType type;

    NumberUpdater(int storedScale, DecimalType type) {
      this.storedScale = storedScale;
      this.type = type;
    }

    @Override
    public void readValues(
        int total, int offset, WritableColumnVector values, VectorizedValuesReader page) {
      for (int row = offset; row < offset + total; row++) {
        readValue(row, values, page);
      }
    }

    @Override
    public void readValue(int row, WritableColumnVector values, VectorizedValuesReader page) {
      oneValue.reset();
      page.readBinary(1, oneValue, 0);
      put(row, values, oneValue.getBinary(0));
    }

    @Override
    public void skipValues(int total, VectorizedValuesReader page) {
      page.skipBinary(total);
    }

    @Override
    public void decodeSingleDictionaryId(
        int row, WritableColumnVector values, WritableColumnVector ids, Dictionary dictionary) {
      put(row, values, dictionary.decodeToBinary(ids.getDictId(row)).getBytesUnsafe());
    }

    private void put(int row, WritableColumnVector values, byte[] unscaled) {
      BigDecimal value = new BigDecimal(new BigInteger(unscaled), storedScale);
      values.putDecimal(
          row, Decimal.apply(value, type.precision(), type.scale()), type.precision());
    }
  }
}
