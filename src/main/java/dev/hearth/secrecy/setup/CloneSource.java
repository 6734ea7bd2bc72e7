package dev.hearth.secrecy.setup;

import dev.hearth.common.SessionId;
import java.util.Optional;
import org.apache.spark.connect.proto.CloneSessionRequest;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;

/** Tells which session a thread is cloning. Public only because Spark makes it by name. */
public final class CloneSource implements ServerInterceptor {
  private static final ThreadLocal<@Nullable SessionId> CURRENT = new ThreadLocal<>();

  static Optional<SessionId> current() {
    return Optional.ofNullable(CURRENT.get());
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    if (!"CloneSession".equals(call.getMethodDescriptor().getBareMethodName())) {
      return next.startCall(call, headers);
    }
    return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
      private @Nullable SessionId source;

      @Override
      public void onMessage(Q message) {
        CloneSessionRequest request = (CloneSessionRequest) message;
        source = new SessionId(request.getUserContext().getUserId(), request.getSessionId());
        super.onMessage(message);
      }

      @Override
      public void onHalfClose() {
        CURRENT.set(source);
        try {
          super.onHalfClose();
        } finally {
          CURRENT.remove();
        }
      }
    };
  }
}
