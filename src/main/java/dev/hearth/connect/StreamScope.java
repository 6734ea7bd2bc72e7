package dev.hearth.connect;

import dev.hearth.common.SessionId;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.jspecify.annotations.Nullable;

/** The bean that wraps a session's stream and each of its batches, on the stream's thread. */
public interface StreamScope {
  @Nullable Object aroundStream(
      RunningStream stream, SessionId session, Supplier<@Nullable Object> work);

  @Nullable Object aroundBatch(StreamExecution stream, Supplier<@Nullable Object> work);
}
