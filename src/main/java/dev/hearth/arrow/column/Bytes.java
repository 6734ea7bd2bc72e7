package dev.hearth.arrow.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Bits and little-endian numbers in a byte array. An index counts values, not bytes. */
public final class Bytes {
  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  private Bytes() {}

  public static int bitmapSize(int bits) {
    return (bits + 7) >>> 3;
  }

  public static boolean getBit(byte[] bytes, int index) {
    return (bytes[index >>> 3] & (1 << (index & 7))) != 0;
  }

  static void setBit(byte[] bytes, int index) {
    bytes[index >>> 3] |= (byte) (1 << (index & 7));
  }

  static void clearBit(byte[] bytes, int index) {
    bytes[index >>> 3] &= (byte) ~(1 << (index & 7));
  }

  public static short getShort(byte[] bytes, int index) {
    return (short) SHORTS.get(bytes, index << 1);
  }

  public static void putShort(byte[] bytes, int index, short value) {
    SHORTS.set(bytes, index << 1, value);
  }

  public static int getInt(byte[] bytes, int index) {
    return (int) INTS.get(bytes, index << 2);
  }

  public static void putInt(byte[] bytes, int index, int value) {
    INTS.set(bytes, index << 2, value);
  }

  public static long getLong(byte[] bytes, int index) {
    return (long) LONGS.get(bytes, index << 3);
  }

  /** The eight bytes from any position on, which counts bytes. */
  public static long getLongAt(byte[] bytes, int position) {
    return (long) LONGS.get(bytes, position);
  }

  public static void putLong(byte[] bytes, int index, long value) {
    LONGS.set(bytes, index << 3, value);
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }
}
