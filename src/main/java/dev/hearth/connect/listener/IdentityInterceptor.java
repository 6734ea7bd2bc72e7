package dev.hearth.connect.listener;

import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.Caller;
import dev.hearth.auth.gate.Attempt;
import dev.hearth.auth.gate.ConnectGate;
import dev.hearth.auth.gate.ConnectStep;
import java.net.InetSocketAddress;
import java.util.function.Function;
import org.sparkproject.connect.grpc.Grpc;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;
import org.sparkproject.connect.grpc.Status;
import org.sparkproject.connect.protobuf.Message;

/**
 * Checks each call's token as it starts, and puts the user that the token allows into each of its
 * messages. Spark finds a session by that user id, so no handler can reach another user's.
 */
class IdentityInterceptor implements ServerInterceptor {
  private final ConnectGate gate;
  private final Attempt.Port port;

  IdentityInterceptor(ConnectGate gate, Attempt.Port port) {
    this.gate = gate;
    this.port = port;
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    Function<ConnectStep, Caller> callerOf;
    try {
      String method = call.getMethodDescriptor().getBareMethodName();
      callerOf =
          gate.admit(attempt(call, headers), ConnectSteps.CONTINUING_METHODS.contains(method));
    } catch (AccessDeniedException denied) {
      refuse(call, denied);
      return new ServerCall.Listener<>() {};
    }
    return new RejectingListener<>(next.startCall(call, headers)) {
      @Override
      boolean passOn(Q request) {
        try {
          Caller caller = callerOf.apply(ConnectSteps.of((Message) request));
          delegate().onMessage(RequestFields.withUser(request, caller::connectUser));
          return true;
        } catch (AccessDeniedException denied) {
          refuse(call, denied);
          return false;
        }
      }
    };
  }

  /** Passes no host name to check: a web page can only POST here, and a POST carries its Origin. */
  private Attempt attempt(ServerCall<?, ?> call, Metadata headers) {
    return new Attempt(
        port,
        call.getMethodDescriptor().getFullMethodName(),
        call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress peer
            ? peer.getAddress()
            : null,
        null,
        name -> headers.get(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER)));
  }

  private static void refuse(ServerCall<?, ?> call, AccessDeniedException denied) {
    call.close(
        Status.fromCodeValue(denied.grpcCode()).withDescription(denied.getMessage()),
        new Metadata());
  }
}
