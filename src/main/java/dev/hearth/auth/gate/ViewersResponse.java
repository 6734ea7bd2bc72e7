package dev.hearth.auth.gate;

import dev.hearth.secrecy.QuotedOutput;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** An answer of the Spark UI, without the printed lines that its errors quote. */
final class ViewersResponse extends HttpServletResponseWrapper {
  private @Nullable QuotedOutput quotes;

  ViewersResponse(HttpServletResponse response) {
    super(response);
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    PrintWriter out = super.getWriter();
    return new PrintWriter(
        new Writer() {
          @Override
          public void write(char[] text, int offset, int length) {
            char[] shown = new char[length];
            for (int at = 0; at < length; at++) {
              shown[at] = (char) shown(text[offset + at]);
            }
            out.write(shown);
          }

          @Override
          public void flush() {
            out.flush();
          }

          @Override
          public void close() {
            out.close();
          }
        });
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    ServletOutputStream out = super.getOutputStream();
    return new ServletOutputStream() {
      @Override
      public void write(int next) throws IOException {
        out.write(shown(next & 0xff));
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        byte[] shown = new byte[length];
        for (int at = 0; at < length; at++) {
          shown[at] = (byte) shown(bytes[offset + at] & 0xff);
        }
        out.write(shown);
      }

      @Override
      public void flush() throws IOException {
        out.flush();
      }

      @Override
      public void close() throws IOException {
        out.close();
      }

      @Override
      public boolean isReady() {
        return out.isReady();
      }

      @Override
      public void setWriteListener(WriteListener listener) {
        out.setWriteListener(listener);
      }
    };
  }

  /** The content's type is known only once its first character is written. */
  private int shown(int next) {
    if (quotes == null) {
      quotes = new QuotedOutput(String.valueOf(getContentType()));
    }
    return quotes.shown(next);
  }
}
