package dev.hearth.connect;

import com.google.common.cache.CacheBuilder;
import dev.hearth.session.RequestScope;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.api.python.PythonException;
import org.apache.spark.sql.connect.common.InvalidPlanInput;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.connect.grpc.StatusRuntimeException;

/**
 * Logs the failures of Connect calls that look like the server's fault. An exception's message may
 * quote a variable's value, so only types and stack frames are logged.
 */
@Singleton
public final class ServerBugs implements RequestScope {
  private static final Logger LOG = LoggerFactory.getLogger(ServerBugs.class);
  private static final int FRAMES = 40;

  /** Unchecked exceptions by which Spark and its libraries refuse what a client asked for. */
  private static final List<Class<?>> MISTAKES =
      List.of(
          IllegalArgumentException.class,
          InvalidPlanInput.class,
          PythonException.class,
          StatusRuntimeException.class,
          UnsupportedOperationException.class);

  /** The traces logged in the last minute, so that a retrying client cannot fill the log. */
  private final Set<String> recent =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder()
              .maximumSize(100)
              .expireAfterWrite(Duration.ofMinutes(1))
              .<String, Boolean>build()
              .asMap());

  /** Does nothing for a client's mistake. */
  void log(Throwable error) {
    if (!isBug(error)) {
      return;
    }
    String trace =
        ExceptionUtils.getThrowableList(error).stream()
            .map(ServerBugs::withoutMessage)
            .collect(Collectors.joining("\nCaused by "));
    if (!recent.contains(trace) && recent.add(trace)) {
      LOG.error("A Connect call failed in the server. Only its client has the message. {}", trace);
    }
  }

  /** Spark treats a LinkageError as fatal, so it never reaches {@link ClientErrors}. */
  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    try {
      return work.get();
    } catch (LinkageError e) {
      log(e);
      throw e;
    }
  }

  private static boolean isBug(Throwable error) {
    if (MISTAKES.stream().anyMatch(type -> type.isInstance(error))) {
      return false;
    }
    return error instanceof SparkThrowable known
        ? known.isInternalError()
        : error instanceof RuntimeException || error instanceof Error;
  }

  private static String withoutMessage(Throwable error) {
    return Arrays.stream(error.getStackTrace())
        .limit(FRAMES)
        .map(frame -> "\n\tat " + frame)
        .collect(Collectors.joining("", error.getClass().getName(), ""));
  }
}
