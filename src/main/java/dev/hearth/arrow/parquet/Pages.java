package dev.hearth.arrow.parquet;

import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ArrowHooks;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedPlainValuesReader;
import org.jspecify.annotations.Nullable;

/**
 * Gives Spark's reader a cheaper stream for the two kinds of page that it is slowest at, and a
 * plain page for the kind that it cannot read.
 */
public final class Pages {
  private Pages() {}

  /** Runs in place of {@link ArrowHooks#PARQUET_PAGE}. */
  public static @Nullable Object open(Call call) throws IOException {
    int rows = call.argument(0);
    Encoding encoding = call.argument(1);
    ByteBufferInputStream in = call.argument(2);
    if (encoding.usesDictionary()) {
      ByteBuffer page = in.slice(in.available());
      // Spark checks the encoding and the width of an id, and notes that the page holds ids.
      call.proceedWith(rows, encoding, ByteBufferInputStream.wrap(page.duplicate()));
      VectorizedPlainValuesReader ids = new VectorizedPlainValuesReader();
      ids.initFromPage(rows, new UnpackedIds(page));
      ArrowHooks.PAGES_READER.set(call.self(), ids);
      return null;
    }
    if (encoding == Encoding.PLAIN && holdsStrings(call.self())) {
      return call.proceedWith(rows, encoding, new ReusedSlices(in.slice(in.available())));
    }
    if (encoding == Encoding.BYTE_STREAM_SPLIT) {
      ByteBuffer plain = SplitBytes.join(in.slice(in.available()), typeOf(call.self()));
      return call.proceedWith(rows, Encoding.PLAIN, ByteBufferInputStream.wrap(plain));
    }
    return call.proceed();
  }

  private static boolean holdsStrings(Object reader) {
    return typeOf(reader).getPrimitiveTypeName() == PrimitiveTypeName.BINARY;
  }

  private static PrimitiveType typeOf(Object reader) {
    return ArrowHooks.PAGES_COLUMN.of(reader).getPrimitiveType();
  }
}
