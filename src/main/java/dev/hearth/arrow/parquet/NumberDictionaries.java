package dev.hearth.arrow.parquet;

import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ArrowHooks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.schema.PrimitiveType;

/** Reads a dictionary of longs or doubles in one copy. Each row group may have a megabyte of it. */
public final class NumberDictionaries {
  private NumberDictionaries() {}

  /** Runs in place of {@link ArrowHooks#PLAIN_DICTIONARY}. */
  public static Dictionary read(Call call) throws IOException {
    DictionaryPage page = call.argument(1);
    PrimitiveType type = call.<ColumnDescriptor>argument(0).getPrimitiveType();
    return switch (type.getPrimitiveTypeName()) {
      case INT64 -> new Longs(page);
      case DOUBLE -> new Doubles(page);
      case BINARY -> BinaryDecimals.dictionary(call.proceed(), type);
      default -> call.proceed();
    };
  }

  private abstract static class EightBytesEach extends Dictionary {
    final long[] entries;

    EightBytesEach(DictionaryPage page) throws IOException {
      super(page.getEncoding());
      int size = page.getDictionarySize();
      ByteBuffer bytes = page.getBytes().toInputStream().slice(Math.multiplyExact(size, 8));
      entries = new long[size];
      bytes.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(entries);
    }

    @Override
    public int getMaxId() {
      return entries.length - 1;
    }
  }

  private static final class Longs extends EightBytesEach {
    Longs(DictionaryPage page) throws IOException {
      super(page);
    }

    @Override
    public long decodeToLong(int id) {
      return entries[id];
    }
  }

  private static final class Doubles extends EightBytesEach {
    Doubles(DictionaryPage page) throws IOException {
      super(page);
    }

    @Override
    public double decodeToDouble(int id) {
      return Double.longBitsToDouble(entries[id]);
    }
  }
}
