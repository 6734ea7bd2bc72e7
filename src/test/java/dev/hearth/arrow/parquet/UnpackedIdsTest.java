package dev.hearth.arrow.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class UnpackedIdsTest {
  static IntStream widths() {
    return IntStream.rangeClosed(0, 32);
  }

  @ParameterizedTest
  @MethodSource("widths")
  void readsAndSkipsWhatParquetWrote(int width) throws IOException {
    Random random = new Random(width);
    int[] ids = ids(random, width, 20_001);
    UnpackedIds page = new UnpackedIds(ByteBuffer.wrap(encoded(ids, width)));

    for (int at = 0; at < ids.length; ) {
      int count = Math.min(ids.length - at, random.nextInt(random.nextBoolean() ? 4 : 900));
      if (random.nextInt(4) == 0) {
        assertThat(page.skip(4L * count)).isEqualTo(4L * count);
      } else {
        int[] read = new int[count];
        page.slice(4 * count).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(read);
        assertThat(read).isEqualTo(Arrays.copyOfRange(ids, at, at + count));
      }
      at += count;
    }
  }

  @Test
  void aPageThatIsCutShortIsAnError() throws IOException {
    int[] ids = ids(new Random(0), 11, 1000);
    byte[] whole = encoded(ids, 11);

    for (int length = 1; length < whole.length; length++) {
      UnpackedIds page = new UnpackedIds(ByteBuffer.wrap(whole, 0, length));
      assertThatThrownBy(() -> page.slice(4 * ids.length)).hasMessageContaining("ends before");
    }
  }

  /** Stretches of one id and of random ones, so that both kinds of run occur. */
  private static int[] ids(Random random, int width, int count) {
    int[] ids = new int[count];
    boolean repeating = false;
    for (int row = 0; row < count; row++) {
      repeating ^= random.nextInt(200) == 0;
      ids[row] = repeating && row > 0 ? ids[row - 1] : (int) random.nextLong(1L << width);
    }
    return ids;
  }

  private static byte[] encoded(int[] ids, int width) throws IOException {
    try (var encoder =
        new RunLengthBitPackingHybridEncoder(width, 64, 1 << 20, new HeapByteBufferAllocator())) {
      for (int id : ids) {
        encoder.writeInt(id);
      }
      BytesInput page =
          BytesInput.concat(BytesInput.from(new byte[] {(byte) width}), encoder.toBytes());
      return page.toInputStream().readAllBytes();
    }
  }
}
