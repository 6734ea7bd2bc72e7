package dev.hearth.durable;

import dev.hearth.session.Session;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.connect.proto.Command;
import org.jspecify.annotations.Nullable;

/**
 * A bean that stores and restores one kind of session state, as named entries. After each request
 * the live entries are compared with those last written, and the difference is stored before the
 * response is sent. Saves of one session never overlap, but other requests may be changing the
 * session meanwhile.
 *
 * @param <T> an entry as the live session holds it. The last one written stays in memory
 */
public interface Part<T> {
  PartKind kind();

  /**
   * A copy of the live entries. This runs after every request, so it must be cheap. Entry names are
   * stored unencrypted.
   */
  Map<String, T> entries(Session session);

  /**
   * Wraps a client's command, for a part that needs the message because Spark does not keep it. The
   * session is saved after this returns.
   */
  default @Nullable Object aroundCommand(
      Session session, Command command, Supplier<@Nullable Object> work) {
    return work.get();
  }

  /** Whether an entry need not be written again. */
  default boolean same(T written, T live) {
    return written.equals(live);
  }

  /** Writes an entry of any size, and leaves the stream open. A failure rejects the change. */
  void encode(Session session, String name, T entry, OutputStream out) throws IOException;

  /**
   * Restores the entries into a new session, inside a request of that session. Entries that {@link
   * #entries} does not return afterwards are dropped from the store. A failure fails the client's
   * call and keeps the record for another try.
   *
   * @param stored not empty, and with the latest write last
   */
  void restore(Session session, List<StoredEntry> stored) throws IOException;

  /**
   * Rolls back a change that could not be stored.
   *
   * @param written what the store holds, or null if the entry is new
   */
  void undo(Session session, String name, @Nullable T written) throws IOException;
}
