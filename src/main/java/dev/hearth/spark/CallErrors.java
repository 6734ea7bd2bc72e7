package dev.hearth.spark;

import java.util.Objects;
import org.apache.spark.sql.connect.utils.ErrorUtils$;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.StatusRuntimeException;
import org.sparkproject.connect.grpc.protobuf.StatusProto;
import scala.Option;

/** Fails a Connect call from an interceptor. */
public final class CallErrors {
  private CallErrors() {}

  /** The client gets the error as it would from one of Spark's handlers. */
  public static void close(ServerCall<?, ?> call, Exception error) {
    StatusRuntimeException status =
        StatusProto.toStatusRuntimeException(
            ErrorUtils$.MODULE$.buildStatusFromThrowable(error, Option.empty()));
    call.close(
        status.getStatus(), Objects.requireNonNullElseGet(status.getTrailers(), Metadata::new));
  }
}
