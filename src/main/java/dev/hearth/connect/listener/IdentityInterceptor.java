package dev.hearth.connect.listener;

import dev.hearth.access.Access;
import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.Caller;
import dev.hearth.auth.gate.Attempt;
import dev.hearth.auth.gate.ConnectGate;
import dev.hearth.auth.gate.ConnectStep;
import dev.hearth.common.SessionId;
import dev.hearth.session.SessionRefused;
import dev.hearth.spark.CallErrors;
import java.net.InetSocketAddress;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.connect.proto.ReleaseSessionRequest;
import org.sparkproject.connect.grpc.Grpc;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;
import org.sparkproject.connect.grpc.Status;
import org.sparkproject.connect.protobuf.Message;

/**
 * Checks each call's token as it starts, and puts the user that the token allows into each of its
 * messages. Spark finds a session by that user id, so no handler can reach another user's. A
 * confined user's messages are checked here too, before anything of Spark's reads them.
 */
class IdentityInterceptor implements ServerInterceptor {
  private final ConnectGate gate;
  private final Access access;
  private final Attempt.Port port;

  IdentityInterceptor(ConnectGate gate, Access access, Attempt.Port port) {
    this.gate = gate;
    this.access = access;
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
    return new Admitting<>(call, next.startCall(call, headers), callerOf);
  }

  private final class Admitting<Q> extends RejectingListener<Q> {
    private final ServerCall<Q, ?> call;
    private final Function<ConnectStep, Caller> callerOf;
    private Predicate<Runnable> asCaller =
        step -> {
          step.run();
          return true;
        };

    Admitting(
        ServerCall<Q, ?> call,
        ServerCall.Listener<Q> service,
        Function<ConnectStep, Caller> callerOf) {
      super(service);
      this.call = call;
      this.callerOf = callerOf;
    }

    @Override
    @SuppressWarnings("unchecked") // The check keeps the message's type.
    boolean passOn(Q request) {
      Q checked;
      try {
        ConnectStep step = ConnectSteps.of((Message) request);
        Caller caller = callerOf.apply(step);
        Message allowed = RequestFields.withUser((Message) request, caller::connectUser);
        SessionId session = RequestFields.session(allowed);
        // Only its own foreachBatch function may use a kept stream's session, and not close it.
        if (session.isOfKeptStream()
            && (port == Attempt.Port.CONNECT || request instanceof ReleaseSessionRequest)) {
          throw SessionRefused.ofKeptStream();
        }
        checked = (Q) access.checked(caller, session, allowed);
        asCaller = work -> serve(caller, session, step, work);
      } catch (AccessDeniedException denied) {
        refuse(call, denied);
        return false;
      } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
        CallErrors.close(call, e);
        return false;
      }
      return asCaller.test(() -> delegate().onMessage(checked));
    }

    @Override
    void passOnHalfClose() {
      var unused = asCaller.test(delegate()::onHalfClose);
    }

    /** Each of a user's tokens may end that user's work. */
    private boolean serve(Caller caller, SessionId session, ConnectStep step, Runnable work) {
      try {
        if (step.kind() != ConnectStep.Kind.STOP) {
          access.checkSession(caller, session);
        }
      } catch (Exception e) {
        CallErrors.close(call, e);
        return false;
      }
      access.serve(caller, work);
      return true;
    }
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
