package dev.hearth.durable.parts;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.hearth.durable.StoredEntry;
import java.io.IOException;
import java.io.OutputStream;

/** The stored form of an entry: a byte for the version, then a record as JSON. */
public final class StoredJson {
  private static final int VERSION = 1;

  private static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private StoredJson() {}

  public static void write(Object record, OutputStream out) throws IOException {
    out.write(VERSION);
    MAPPER.writeValue(out, record);
  }

  public static <T> T read(StoredEntry entry, Class<T> type) throws IOException {
    byte[] bytes = entry.bytes();
    if (bytes.length == 0 || bytes[0] != VERSION) {
      throw new IOException("A later release of Hearth stored this session");
    }
    return MAPPER.readValue(bytes, 1, bytes.length - 1, type);
  }
}
