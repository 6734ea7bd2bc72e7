package dev.hearth.scheduling;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.RequestScope.Request;
import jakarta.inject.Singleton;
import org.apache.spark.SparkEnv;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.sql.connect.config.Connect;

/**
 * Makes the work of a vanished client end within {@code detachedTimeout} and one minute.
 *
 * <p>Spark does not notice that a query's client is gone. It counts the timeout from the end of the
 * response stream, which it keeps open for two minutes, and then looks only every 30 seconds. With
 * the settings here those two add up to 40 seconds. A live client reattaches when a stream ends.
 */
@Singleton
final class VanishedClients implements SparkCustomizer {
  @Override
  public void customize(SparkSetup setup) {
    setup.setDefault("spark.connect.execute.reattachable.senderMaxStreamDuration", "30s");
    setup.setDefault("spark.connect.execute.manager.maintenanceInterval", "10s");
    setup.intercept(CallOrigins.class);
  }

  /**
   * Whether the request's call broke off, and no other call can fetch its answer. Spark would run
   * such a request, an Analyze for one, to its end.
   */
  static boolean hasAbandoned(Request request, CallOrigins.Origin origin) {
    return origin.hasBrokenOff()
        && !(request.message() instanceof ExecutePlanRequest execute && isReattachable(execute));
  }

  private static boolean isReattachable(ExecutePlanRequest request) {
    return (Boolean) SparkEnv.get().conf().get(Connect.CONNECT_EXECUTE_REATTACHABLE_ENABLED())
        && request.getRequestOptionsList().stream()
            .anyMatch(option -> option.getReattachOptions().getReattachable());
  }
}
