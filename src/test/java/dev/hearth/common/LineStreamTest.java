package dev.hearth.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LineStreamTest {
  private final List<String> lines = new ArrayList<>();
  private final LineStream stream = new LineStream(lines::add);

  @Test
  void linesDoNotDependOnHowTheyAreWritten() throws IOException {
    stream.write("one\ntw".getBytes(UTF_8));
    stream.write("o\nunfinished".getBytes(UTF_8));

    assertThat(lines).containsExactly("one", "two");
  }

  @Test
  void anUnfinishedLineIsHandedOnAfterASilenceOrAtTheEnd() throws IOException {
    stream.write("crlf\r\nwaiting".getBytes(UTF_8));
    stream.endIdleLine();
    assertThat(lines).containsExactly("crlf");
    stream.endIdleLine();
    stream.endIdleLine();
    stream.write('.');
    stream.close();

    assertThat(lines).containsExactly("crlf", "waiting", ".");
  }

  @Test
  void aLineThatKeepsGrowingIsHandedOnInPieces() {
    for (int dots = 0; dots < 4; dots++) {
      stream.write('.');
      stream.endIdleLine();
    }

    assertThat(lines).containsExactly("..", "..");
  }

  @Test
  void bytesThatAreNoTextAreBoundedToo() throws IOException {
    byte[] continuations = new byte[1000];
    Arrays.fill(continuations, (byte) 0x80);
    for (int count = 0; count < 100; count++) {
      stream.write(continuations);
    }

    assertThat(lines).hasSize(6).allMatch(line -> line.length() <= LineStream.MAX_LINE_BYTES + 3);
  }

  @Test
  void aLongLineIsSplitBetweenCharacters() throws IOException {
    String text = "€".repeat(LineStream.MAX_LINE_BYTES);

    stream.write((text + "\n").getBytes(UTF_8));

    assertThat(lines).hasSize(3);
    assertThat(String.join("", lines)).isEqualTo(text);
  }
}
