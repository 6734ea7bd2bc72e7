package dev.hearth.arrow.codec;

import com.google.common.io.ByteArrayDataOutput;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;

/**
 * Stores a block of bytes either raw or compressed with LZ4. The reader must know its uncompressed
 * length.
 */
final class Blocks {
  private static final LZ4Compressor COMPRESSOR = LZ4Factory.fastestInstance().fastCompressor();
  private static final LZ4SafeDecompressor DECOMPRESSOR =
      LZ4Factory.fastestInstance().safeDecompressor();
  private static final int LZ4_MAX_INPUT = 0x7E000000 - 1;

  private Blocks() {}

  /** Every scan pays for decompressing, so LZ4 is kept only where it saves half or more. */
  static void write(ByteArrayDataOutput out, byte[] bytes, int length, boolean compress) {
    if (compress && length <= LZ4_MAX_INPUT) {
      byte[] packed = new byte[COMPRESSOR.maxCompressedLength(length)];
      int size = COMPRESSOR.compress(bytes, 0, length, packed, 0);
      if (size <= length / 2) {
        out.writeInt(size);
        out.write(packed, 0, size);
        return;
      }
    }
    out.writeInt(length);
    out.write(bytes, 0, length);
  }

  static byte[] read(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    read(in, bytes, length);
    return bytes;
  }

  static void read(ByteBuffer in, byte[] target, int length) {
    int size = in.getInt();
    if (size == length) {
      in.get(target, 0, length);
    } else {
      DECOMPRESSOR.decompress(
          in.array(), in.arrayOffset() + in.position(), size, target, 0, length);
      in.position(in.position() + size);
    }
  }
}
