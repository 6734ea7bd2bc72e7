package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateField;
import java.util.Map;
import org.apache.spark.sql.connect.service.SparkConnectStreamingQueryCache.QueryCacheValue;

/** Hooks on the life cycle of a Connect session. */
public final class SessionHooks {
  public static final Hook SESSION_START =
      new Hook(
          "org.apache.spark.sql.connect.service.SessionHolder",
          "void initializeSession()",
          "a new or cloned session has no owner and cannot be refused. A listener hears of it too late, and an interceptor cannot tell which of two racing calls makes it");

  public static final Hook SESSION_LOOKUP =
      new Hook(
          "org.apache.spark.sql.connect.service.SparkConnectSessionManager",
          "SessionHolder getOrCreateIsolatedSession(SessionKey, Option)",
          "a stored session is not restored, and a client whose session was lost gets an empty one");

  public static final PrivateField<String> SERVER_ID =
      new PrivateField<>(
          "org.apache.spark.sql.classic.SparkSession",
          "String sessionUUID",
          "a restored session has another server-side id, so its client gives it up");

  public static final Hook SESSION_CLOSE =
      new Hook(
          "org.apache.spark.sql.connect.service.SessionHolder",
          "void close()",
          "a closed session leaves its workers behind");

  public static final PrivateField<Map<?, QueryCacheValue>> STREAMS =
      new PrivateField<>(
          "org.apache.spark.sql.connect.service.SparkConnectStreamingQueryCache",
          "ConcurrentMap queryCache",
          "listing a session's streams gives it a query manager, and a listener on the context's bus");

  private SessionHooks() {}
}
