package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateField;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.values.ValuesReader;
import org.jspecify.annotations.Nullable;

/** What Hearth changes and reads in Spark's Python runners and column vectors. */
public final class ArrowHooks {
  public static final Hook OPEN_WRITER =
      new Hook(
          "org.apache.spark.api.python.BasePythonRunner$Writer",
          "void open(DataOutputStream)",
          "a worker that misreads its init message waits for ever, and a task that ends before its input does keeps its Arrow buffers");

  public static final Hook SLICE_OUTPUT =
      new Hook(
          "org.apache.spark.sql.execution.python.BaseSliceArrowOutputProcessor",
          "ColumnarBatch produceBatch()",
          "maxRecordsPerOutputBatch repeats rows, and maxBytesPerOutputBatch frees a batch that is half read");

  public static final Hook COMPRESS =
      new Hook(
          "org.apache.arrow.vector.compression.AbstractCompressionCodec",
          "ArrowBuf compress(BufferAllocator, ArrowBuf)",
          "under the lz4 codec PyArrow cannot read a batch that has an empty buffer");

  public static final Hook READ_RANGES =
      new Hook(
          "org.apache.hadoop.fs.FSDataInputStream",
          "void readVectored(List, IntFunction)",
          "a scan of Parquet or ORC counts only the footers as its input");

  public static final PrivateField<Object> WRITERS_RUNNER =
      new PrivateField<>(
          "org.apache.spark.api.python.BasePythonRunner$Writer",
          "BasePythonRunner $outer",
          "a task's Arrow buffers cannot be found to be freed");

  public static final PrivateField<@Nullable Object> VECTORS_DICTIONARY =
      new PrivateField<>(
          "org.apache.spark.sql.execution.vectorized.WritableColumnVector",
          "Dictionary dictionary",
          "a Parquet dictionary's strings are decoded for each row");

  public static final PrivateField<Dictionary> PARQUET_DICTIONARY =
      new PrivateField<>(
          "org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary",
          "Dictionary dictionary",
          "Spark wraps a dictionary anew for each batch, so its change cannot be told");

  public static final Hook PARQUET_PAGE =
      new Hook(
          "org.apache.spark.sql.execution.datasources.parquet.VectorizedColumnReader",
          "void initDataReader(int, Encoding, ByteBufferInputStream)",
          "a Parquet scan makes two buffers for each string, and one for every eight ids, and refuses BYTE_STREAM_SPLIT");

  public static final Hook PLAIN_DICTIONARY =
      new Hook(
          "org.apache.parquet.column.Encoding$1",
          "Dictionary initDictionary(ColumnDescriptor, DictionaryPage)",
          "a Parquet dictionary of numbers is read a byte at a time, and one of decimals as byte arrays may fail");

  public static final Hook PARQUET_UPDATER =
      new Hook(
          "org.apache.spark.sql.execution.datasources.parquet.ParquetVectorUpdaterFactory",
          "ParquetVectorUpdater getUpdater(ColumnDescriptor, DataType)",
          "a scan of small decimals that are stored as byte arrays throws a NullPointerException");

  public static final PrivateField<ValuesReader> PAGES_READER =
      new PrivateField<>(PARQUET_PAGE.owner(), "ValuesReader dataColumn", PARQUET_PAGE.reason());

  public static final PrivateField<ColumnDescriptor> PAGES_COLUMN =
      new PrivateField<>(
          PARQUET_PAGE.owner(), "ColumnDescriptor descriptor", PARQUET_PAGE.reason());

  public static final PrivateField<Integer> STRINGS_LENGTH = stringsNote("int numChars");
  public static final PrivateField<Integer> STRINGS_VALID_BYTES = stringsNote("int numBytesValid");
  public static final PrivateField<Object> STRINGS_VALIDITY =
      stringsNote("UTF8StringValidity isValid");
  public static final PrivateField<Object> STRINGS_ASCII = stringsNote("IsFullAscii isFullAscii");

  private ArrowHooks() {}

  /** The volatile fields in which a string notes what it has found out about itself. */
  public static List<PrivateField<?>> stringsNotes() {
    return List.of(STRINGS_LENGTH, STRINGS_VALID_BYTES, STRINGS_VALIDITY, STRINGS_ASCII);
  }

  private static <T> PrivateField<T> stringsNote(String signature) {
    return new PrivateField<>(
        "org.apache.spark.unsafe.types.UTF8String",
        signature,
        "each string that a query makes waits for four memory fences");
  }
}
