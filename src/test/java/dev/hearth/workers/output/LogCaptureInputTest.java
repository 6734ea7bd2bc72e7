package dev.hearth.workers.output;

import static dev.hearth.workers.output.LogCaptureInput.MAX_LINE_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LogCaptureInputTest {
  @Test
  void aVeryLongLineIsBrokenAndAnEmptyOneFollowsEachLine() throws IOException {
    byte[] printed = ("short\n" + "x".repeat(2 * MAX_LINE_BYTES + 3) + "\nend").getBytes(UTF_8);

    byte[] read = new LogCaptureInput(new ByteArrayInputStream(printed)).readAllBytes();

    assertThat(new String(read, UTF_8).lines().map(String::length))
        .containsExactly(5, 0, MAX_LINE_BYTES, MAX_LINE_BYTES, 3, 0, 3);
  }
}
