package dev.hearth.admin.rest;

import dev.hearth.admin.AdminException;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.JsonBinding;
import dev.hearth.errors.CallStatus;
import java.io.IOException;
import java.io.InputStream;

/**
 * Reads a JSON body, up to a cap. Quarkus's own cap would close the connection without an error.
 */
final class JsonBody {
  static final String MERGE_PATCH = "application/merge-patch+json";

  private static final int MAX_BYTES = 16_384;

  private JsonBody() {}

  static <T> T read(InputStream body, Class<T> type) {
    return read(body, type, MAX_BYTES);
  }

  static <T> T read(InputStream body, Class<T> type, int maxBytes) {
    byte[] bytes;
    try {
      bytes = body.readNBytes(maxBytes + 1);
    } catch (IOException e) {
      throw new InvalidFieldException("body", "did not arrive whole");
    }
    if (bytes.length > maxBytes) {
      throw new AdminException(CallStatus.TOO_LARGE, "body", "is over " + maxBytes + " bytes");
    }
    return JsonBinding.read(bytes, type);
  }
}
