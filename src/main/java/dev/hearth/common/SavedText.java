package dev.hearth.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** The text of a file that people edit, without its byte order mark, and the file's charset. */
public record SavedText(String text, Charset charset) {
  /**
   * Reads UTF-8, or UTF-16 with a byte order mark. Any other encoding throws {@link
   * CharacterCodingException}.
   */
  public static SavedText decode(byte[] bytes) throws IOException {
    try (BOMInputStream input =
        BOMInputStream.builder()
            .setByteArray(bytes)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      Charset charset = input.hasBOM() ? Charset.forName(input.getBOMCharsetName()) : UTF_8;
      String text = charset.newDecoder().decode(ByteBuffer.wrap(input.readAllBytes())).toString();
      // UTF-32, and UTF-16 without a mark, decode without an error but are full of NULs.
      if (text.contains("\0")) {
        throw new CharacterCodingException();
      }
      return new SavedText(text, charset);
    }
  }

  /** Describes a likely mistake in a value that runs to the end of its line, for a warning. */
  public static Optional<String> doubtAbout(String value) {
    if (value.matches("(?s)[\"'\\p{Pi}].*[\"'\\p{Pf}]")) {
      return Optional.of("is in quotes, which are read as a part of it");
    }
    if (value.matches("(?s).*\\h[#;].*")) {
      return Optional.of("runs to the end of its line: a comment needs a line of its own");
    }
    if (value.matches("(?s)[\\p{Z}\\p{Cf}].*|.*[\\p{Z}\\p{Cf}]")) {
      return Optional.of("begins or ends with an invisible character");
    }
    return Optional.empty();
  }
}
