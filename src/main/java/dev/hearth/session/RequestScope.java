package dev.hearth.session;

import dev.hearth.session.snapshot.Snapshot;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Message;

/**
 * A bean that wraps the work of each Execute, Analyze and Config request, on the request's thread.
 * {@code request.RequestSteps} lists them all, in order.
 */
public interface RequestScope {
  /**
   * One request of a session.
   *
   * @param message as the client sent it, so a plan in it may still be compressed. Null where Spark
   *     enters a session by itself
   */
  record Request(Session session, Snapshot snapshot, @Nullable Message message) {}

  /** Runs the work and returns its result, or refuses the request by throwing. */
  @Nullable Object around(Request request, Supplier<@Nullable Object> work);
}
