package dev.hearth.connect.listener;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.google_protos.rpc.RetryInfo;
import org.sparkproject.connect.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;
import org.sparkproject.connect.grpc.Status;
import org.sparkproject.connect.grpc.protobuf.StatusProto;
import org.sparkproject.connect.protobuf.Any;
import org.sparkproject.connect.protobuf.util.Durations;

/**
 * Adds a retry delay (RetryInfo) to the UNAVAILABLE answers of a stopping server. Without it,
 * clients use up their quick retries here, and then sleep for up to a minute while the next server
 * is ready.
 */
final class RetryAdvice implements ServerInterceptor {
  private static final Metadata.Key<byte[]> DETAILS =
      Metadata.Key.of("grpc-status-details-bin", Metadata.BINARY_BYTE_MARSHALLER);

  private volatile @Nullable Duration delay;
  private volatile boolean stopped;

  void adviseWaiting(Duration untilNextServer) {
    delay = untilNextServer;
  }

  void refuseEveryCall() {
    stopped = true;
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    ServerCall<Q, R> advising =
        new SimpleForwardingServerCall<>(call) {
          @Override
          public void close(Status status, Metadata trailers) {
            Duration advised = delay;
            if (advised != null && status.getCode() == Status.Code.UNAVAILABLE) {
              addDelay(status, trailers, advised);
            }
            super.close(status, trailers);
          }
        };
    if (!stopped) {
      return next.startCall(advising, headers);
    }
    advising.close(
        Status.UNAVAILABLE.withDescription("The server is shutting down. Try again shortly."),
        new Metadata());
    return new ServerCall.Listener<>() {};
  }

  private static void addDelay(Status status, Metadata trailers, Duration delay) {
    RetryInfo info =
        RetryInfo.newBuilder().setRetryDelay(Durations.fromMillis(delay.toMillis())).build();
    var details = StatusProto.fromStatusAndTrailers(status, trailers).toBuilder();
    trailers.discardAll(DETAILS);
    trailers.put(DETAILS, details.addDetails(Any.pack(info)).build().toByteArray());
  }
}
