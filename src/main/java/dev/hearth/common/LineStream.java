package dev.hearth.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Splits written bytes into lines for a consumer. A very long line is delivered in pieces. */
public final class LineStream extends OutputStream {
  static final int MAX_LINE_BYTES = 16 * 1024;

  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final BiConsumer<String, Boolean> lines;
  private boolean overdue;

  public LineStream(Consumer<String> lines) {
    this((text, endsLine) -> lines.accept(text));
  }

  private LineStream(BiConsumer<String, Boolean> lines) {
    this.lines = lines;
  }

  /** The consumer also learns whether each piece ends its line. */
  public static LineStream ofPieces(BiConsumer<String, Boolean> pieces) {
    return new LineStream(pieces);
  }

  @Override
  public void write(int next) {
    write(new byte[] {(byte) next}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    int start = offset;
    int room = MAX_LINE_BYTES - line.size();
    for (int index = offset; index < offset + length; index++) {
      byte next = bytes[index];
      int excess = index - start - room;
      boolean insideCharacter = (next & 0xC0) == 0x80 && excess < 3;
      if (next == '\n' || (excess >= 0 && !insideCharacter)) {
        line.write(bytes, start, index - start);
        endPiece(next == '\n');
        start = next == '\n' ? index + 1 : index;
        room = MAX_LINE_BYTES;
      }
    }
    line.write(bytes, start, offset + length - start);
  }

  /** Delivers a line, such as a progress bar, that has been unfinished since the previous call. */
  public synchronized void endIdleLine() {
    if (overdue) {
      endUnfinishedLine();
    }
    overdue = line.size() > 0;
  }

  @Override
  public synchronized void close() {
    endUnfinishedLine();
  }

  private void endUnfinishedLine() {
    if (line.size() > 0) {
      endPiece(false);
    }
  }

  private void endPiece(boolean endsLine) {
    String text = line.toString(UTF_8);
    line.reset();
    overdue = false;
    boolean crlf = endsLine && text.endsWith("\r");
    lines.accept(crlf ? text.substring(0, text.length() - 1) : text, endsLine);
  }
}
