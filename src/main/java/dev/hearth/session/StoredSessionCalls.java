package dev.hearth.session;

import dev.hearth.common.SessionId;
import dev.hearth.spark.CallErrors;
import jakarta.inject.Singleton;
import org.apache.spark.connect.proto.CloneSessionRequest;
import org.apache.spark.connect.proto.GetStatusRequest;
import org.apache.spark.connect.proto.ReattachExecuteRequest;
import org.apache.spark.connect.proto.ReleaseExecuteRequest;
import org.apache.spark.connect.proto.ReleaseSessionRequest;
import org.apache.spark.connect.proto.UserContext;
import org.sparkproject.connect.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;

/**
 * Makes stored sessions known to the calls that never create a session. Those that may create one
 * go through {@link SessionLifecycle}. This trusts the user id in the message, so it must run after
 * the token has been checked.
 */
@Singleton
public final class StoredSessionCalls implements ServerInterceptor {
  private final Sessions sessions;

  StoredSessionCalls(Sessions sessions) {
    this.sessions = sessions;
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
      private boolean failed;

      @Override
      public void onMessage(Q request) {
        try {
          prepare(request);
        } catch (Exception e) {
          failed = true;
          CallErrors.close(call, e);
          return;
        }
        super.onMessage(request);
      }

      @Override
      public void onHalfClose() {
        if (!failed) {
          super.onHalfClose();
        }
      }
    };
  }

  private void prepare(Object request) {
    StoredSessions stored = sessions.stored();
    if (request instanceof ReattachExecuteRequest asked) {
      stored.restore(id(asked.getUserContext(), asked.getSessionId()));
    } else if (request instanceof ReleaseExecuteRequest asked) {
      stored.restore(id(asked.getUserContext(), asked.getSessionId()));
    } else if (request instanceof GetStatusRequest asked) {
      stored.restore(id(asked.getUserContext(), asked.getSessionId()));
    } else if (request instanceof CloneSessionRequest asked) {
      stored.restore(id(asked.getUserContext(), asked.getSessionId()));
    } else if (request instanceof ReleaseSessionRequest asked) {
      // The record goes first. If that fails, the client must not hear that the session is closed.
      stored.remove(id(asked.getUserContext(), asked.getSessionId()), !asked.getAllowReconnect());
    }
  }

  private static SessionId id(UserContext user, String session) {
    return new SessionId(user.getUserId(), session);
  }
}
