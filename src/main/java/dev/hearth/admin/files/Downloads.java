package dev.hearth.admin.files;

import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import dev.hearth.transfer.HomeEntry;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.apache.commons.io.IOUtils;

/** Answers that stream, and that a browser saves and never shows. */
final class Downloads {
  static final String ZIP = "application/zip";

  private static final Escaper PERCENT = new PercentEscaper("-._", /* plusForSpace= */ false);
  private static final int BUFFER_BYTES = 64 << 10;

  private Downloads() {}

  /** Sends as much as the file has now, since a worker may be appending to it. */
  static Response ofFile(String name, FileChannel file) throws IOException {
    long size = file.size();
    StreamingOutput body =
        out -> {
          byte[] buffer = new byte[BUFFER_BYTES];
          if (IOUtils.copyLarge(Channels.newInputStream(file), out, 0, size, buffer) < size) {
            throw new EOFException("The file has shrunk");
          }
        };
    return attachment(name, body, MediaType.APPLICATION_OCTET_STREAM)
        .header(HttpHeaders.CONTENT_LENGTH, size)
        .build();
  }

  static Response ofFolder(HomeEntry folder) {
    return attachment(folder.name() + ".zip", folder::zipTo, ZIP).build();
  }

  /** RFC 6266: the exact name in filename*, and a plain one for clients that do not read that. */
  private static Response.ResponseBuilder attachment(
      String name, StreamingOutput body, String type) {
    String disposition =
        "attachment; filename=\"%s\"; filename*=UTF-8''%s"
            .formatted(name.replaceAll("[^\\w .+=-]", "_"), PERCENT.escape(name));
    return Response.ok(body, type)
        .header(HttpHeaders.CONTENT_DISPOSITION, disposition)
        .header("Content-Security-Policy", "sandbox; default-src 'none'");
  }
}
