package dev.hearth.scheduling;

import dev.hearth.session.snapshot.Snapshot;
import org.sparkproject.connect.grpc.Context;
import org.sparkproject.connect.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;

/**
 * Passes a gRPC call's context to the thread that runs its request, which can then tell whether the
 * client still waits. Public only because Spark creates it by name.
 */
public final class CallOrigins implements ServerInterceptor {
  /**
   * The gRPC call that brought a request.
   *
   * @param fromStream whether a stream's function made it. The clients' listener removes the header
   *     that says so
   */
  record Origin(Context context, boolean fromStream) {
    /** gRPC also cancels the context of a call that ends normally, but without a cause. */
    boolean hasBrokenOff() {
      return context.cancellationCause() != null;
    }
  }

  private static final Metadata.Key<String> STREAM_HEADER =
      Metadata.Key.of(Snapshot.HEADER, Metadata.ASCII_STRING_MARSHALLER);

  /** Inheritable, because Execute runs on a new thread that the call's thread creates. */
  private static final ThreadLocal<Origin> CURRENT = new InheritableThreadLocal<>();

  /** Returns this thread's origin and clears it, so that child threads do not inherit it. */
  static Origin take() {
    Origin origin = CURRENT.get();
    CURRENT.remove();
    return origin == null ? new Origin(Context.ROOT, false) : origin;
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    Origin origin = new Origin(Context.current(), headers.containsKey(STREAM_HEADER));
    return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
      @Override
      public void onHalfClose() {
        CURRENT.set(origin);
        try {
          super.onHalfClose();
        } finally {
          CURRENT.remove();
        }
      }
    };
  }
}
