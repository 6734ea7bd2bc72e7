package dev.hearth.spark;

import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.sql.connect.service.ExecuteKey;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import scala.jdk.javaapi.OptionConverters;

/** A large plan arrives compressed, and Spark's ExecuteHolder has the decompressed one. */
public final class CompressedPlans {
  private CompressedPlans() {}

  /** The plan of a request that is running. */
  public static Plan unpacked(ExecutePlanRequest request, SessionHolder session) {
    if (!request.getPlan().hasCompressedOperation()) {
      return request.getPlan();
    }
    ExecuteKey key =
        new ExecuteKey(session.userId(), session.sessionId(), request.getOperationId());
    return OptionConverters.toJava(
            SparkConnectService$.MODULE$.executionManager().getExecuteHolder(key))
        .map(operation -> operation.request().getPlan())
        .orElse(request.getPlan());
  }
}
