package dev.hearth.session;

import dev.hearth.session.snapshot.Snapshot;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;
import org.sparkproject.connect.protobuf.Message;

/** Passes a gRPC call's message and snapshot header to the thread that serves the request. */
public final class IncomingCall implements ServerInterceptor {
  /**
   * What a call has brought.
   *
   * @param snapshotId the stream's snapshot, if a foreachBatch worker has named it in a header
   */
  public record Details(@Nullable Message message, @Nullable String snapshotId) {}

  private static final Metadata.Key<String> HEADER =
      Metadata.Key.of(Snapshot.HEADER, Metadata.ASCII_STRING_MARSHALLER);
  private static final Details NONE = new Details(null, null);

  /** Inheritable, because Execute runs on a new thread that the call's thread creates. */
  private static final ThreadLocal<AtomicReference<Details>> CURRENT =
      new InheritableThreadLocal<>();

  /**
   * Returns the details once and clears them, so threads that inherit them cannot keep the message
   * alive.
   */
  public static Details take() {
    AtomicReference<Details> details = CURRENT.get();
    return details == null ? NONE : details.getAndSet(NONE);
  }

  /** Has this thread's next request run as if a client had sent this message. */
  public static void standIn(Message message) {
    CURRENT.set(new AtomicReference<>(new Details(message, null)));
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    AtomicReference<Details> details = new AtomicReference<>(NONE);
    return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
      @Override
      public void onMessage(Q message) {
        details.set(new Details((Message) message, headers.get(HEADER)));
        super.onMessage(message);
      }

      // gRPC calls the service from here for each method that takes one request.
      @Override
      public void onHalfClose() {
        CURRENT.set(details);
        try {
          super.onHalfClose();
        } finally {
          CURRENT.remove();
        }
      }
    };
  }
}
