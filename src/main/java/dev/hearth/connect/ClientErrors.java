package dev.hearth.connect;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.SessionRefused;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import jakarta.inject.Singleton;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.connect.google_protos.rpc.Status;

/** Adjusts each error just before Spark turns it into a gRPC status for the client. */
@Singleton
final class ClientErrors implements SparkCustomizer {
  private static final Logger LOG = LoggerFactory.getLogger(ClientErrors.class);

  private final ServerBugs bugs;

  ClientErrors(ServerBugs bugs) {
    this.bugs = bugs;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(ConnectHooks.CLIENT_ERROR, call -> ErrorSize.limit(status(call)));
  }

  private Status status(Call call) {
    Throwable error = call.argument(0);
    if (error instanceof SessionRefused refused) {
      return Status.newBuilder()
          .setCode(refused.code().value())
          .setMessage(error.getMessage())
          .build();
    }
    LOG.debug("A Connect call failed", error);
    if (DeepPlans.explains(error)) {
      return call.proceedWith(DeepPlans.error(), call.argument(1));
    }
    bugs.log(error);
    // FetchErrorDetails fails on a cause without a message, such as a crashed worker's
    // EOFException. The client would then get only the error's first 2,048 characters.
    ExceptionUtils.getThrowableList(error).stream()
        .filter(cause -> cause.getMessage() == null)
        .forEach(cause -> ConnectHooks.ERROR_MESSAGE.set(cause, ""));
    // A refusal is unwrapped so that the client sees its condition. A stream's failure is not,
    // because clients recognize it by its type.
    boolean keep = error instanceof StreamingQueryException;
    return call.proceedWith(
        keep ? error : Refusals.in(error).or(() -> Forbidden.in(error)).orElse(error),
        call.argument(1));
  }
}
