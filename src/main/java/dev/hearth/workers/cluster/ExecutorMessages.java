package dev.hearth.workers.cluster;

import dev.hearth.workers.ExecutorReport;
import dev.hearth.workers.Revocation;
import dev.hearth.workers.WorkerStart;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an executor asks the driver, and the answers. They travel as bytes, because Spark would
 * decode them with a class loader that cannot see Hearth's jar.
 */
public final class ExecutorMessages {
  private static final ObjectInputFilter OWN_TYPES =
      ObjectInputFilter.Config.createFilter("dev.hearth.**;java.lang.*;java.util.*;java.time.*;!*");

  /** Answered with the snapshot, or with null once its request has ended. */
  record FindSnapshot(String id) implements Serializable {}

  /**
   * Answered with {@link Revocations}.
   *
   * @param cursor the cursor of the previous answer, or 0 at first
   */
  public record Poll(ExecutorReport report, List<WorkerStart> starts, long cursor)
      implements Serializable {}

  /**
   * The revocations since a poll's cursor. If an answer is lost, the next one repeats its contents.
   */
  public record Revocations(List<Revocation> revocations, long cursor) implements Serializable {}

  private ExecutorMessages() {}

  public static byte[] encode(@Nullable Serializable message) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(message);
    }
    return bytes.toByteArray();
  }

  public static @Nullable Object decode(Object bytes) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream((byte[]) bytes))) {
      in.setObjectInputFilter(OWN_TYPES);
      return in.readObject();
    }
  }
}
