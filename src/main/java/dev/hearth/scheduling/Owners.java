package dev.hearth.scheduling;

import dev.hearth.common.CurrentQuery;
import dev.hearth.common.SessionId;
import java.util.Optional;
import java.util.Properties;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.TaskSetManager;
import org.jspecify.annotations.Nullable;

/**
 * Records which user and session a thread or a stage works for. It uses local properties, which
 * Spark passes on to jobs, streams and its own pools. The request's snapshot cannot serve, because
 * a cancelled task can hold its slot after the request has ended. Work with no owner is the
 * server's own.
 */
public final class Owners {
  // They must not start with "spark", or a session's conf of the same key would overwrite them.
  private static final String USER = "hearth.user";
  private static final String SESSION = "hearth.session";

  private Owners() {}

  static void markThread(SparkContext context, SessionId owner) {
    context.setLocalProperty(USER, owner.userId());
    context.setLocalProperty(SESSION, owner.sessionId());
  }

  static void unmarkThread(SparkContext context) {
    context.setLocalProperty(USER, null);
    context.setLocalProperty(SESSION, null);
  }

  public static Optional<String> userOfThread(SparkContext context) {
    return Optional.ofNullable(context.getLocalProperty(USER));
  }

  static Optional<String> userOf(TaskSetManager stage) {
    return property(stage.taskSet().properties(), USER);
  }

  static Optional<SessionId> sessionOf(TaskSetManager stage) {
    Optional<String> session = property(stage.taskSet().properties(), SESSION);
    return userOf(stage).flatMap(user -> session.map(id -> new SessionId(user, id)));
  }

  static Optional<String> queryOf(TaskSetManager stage) {
    return property(stage.taskSet().properties(), CurrentQuery.PROPERTY);
  }

  private static Optional<String> property(@Nullable Properties properties, String key) {
    return Optional.ofNullable(properties).map(present -> present.getProperty(key));
  }
}
