package dev.hearth.durable;

import dev.hearth.common.SessionId;
import dev.hearth.session.SessionDirectory;
import dev.hearth.spark.Bridge;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.spark.SparkException;
import org.apache.spark.connect.proto.AddArtifactsRequest;
import org.apache.spark.connect.proto.AnalyzePlanResponse;
import org.apache.spark.connect.proto.CloneSessionRequest;
import org.apache.spark.connect.proto.CloneSessionResponse;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ReattachExecuteRequest;
import org.apache.spark.sql.connect.utils.ErrorUtils$;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.connect.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.sparkproject.connect.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;
import org.sparkproject.connect.grpc.Status;
import org.sparkproject.connect.grpc.StatusRuntimeException;
import org.sparkproject.connect.grpc.protobuf.StatusProto;
import scala.Option;

/**
 * Holds back each gRPC response until the changes of its call are stored. It also rewrites the
 * errors of a restart: while the server stops, clients must not hear that their sessions are
 * closed. Public only because Spark creates it by name.
 */
public final class DurableResponses implements ServerInterceptor {
  private static final Logger LOG = LoggerFactory.getLogger(DurableResponses.class);
  private static final String NOT_FOUND = "INVALID_HANDLE.OPERATION_NOT_FOUND";

  /** Inheritable, because Execute runs on a new thread that the call's thread creates. */
  private static final ThreadLocal<Queue<Runnable>> LAST_STEPS = new InheritableThreadLocal<>();

  private final Journals journals = Bridge.get(Journals.class);

  /** Returns a way to register callbacks that run after the current call's response is sent. */
  static Consumer<Runnable> takeLastSteps() {
    Queue<Runnable> steps = LAST_STEPS.get();
    LAST_STEPS.remove();
    return steps == null ? step -> {} : steps::add;
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    if (journals.isStopping()) {
      call.close(unavailable(), new Metadata());
      return new ServerCall.Listener<>() {};
    }
    Answer<Q, R> answer = new Answer<>(call);
    Queue<Runnable> lastSteps = new ConcurrentLinkedQueue<>();
    return new SimpleForwardingServerCallListener<>(next.startCall(answer, headers)) {
      @Override
      public void onMessage(Q message) {
        answer.note(message);
        super.onMessage(message);
      }

      @Override
      public void onHalfClose() {
        LAST_STEPS.set(lastSteps);
        try {
          super.onHalfClose();
        } finally {
          LAST_STEPS.remove();
        }
      }

      @Override
      public void onComplete() {
        if (!journals.isStopping()) {
          lastSteps.forEach(Runnable::run);
        }
        super.onComplete();
      }
    };
  }

  private static Status unavailable() {
    return Status.UNAVAILABLE.withDescription(Journals.stopping().getMessage());
  }

  private final class Answer<Q, R> extends SimpleForwardingServerCall<Q, R> {
    private @Nullable SessionId changed;
    private int refusalsBefore;
    private String cloner = "";
    private @Nullable ReattachExecuteRequest reattach;

    Answer(ServerCall<Q, R> call) {
      super(call);
    }

    void note(Q request) {
      if (request instanceof ConfigRequest config
          && (config.getOperation().hasSet() || config.getOperation().hasUnset())) {
        willChange(new SessionId(config.getUserContext().getUserId(), config.getSessionId()));
      } else if (request instanceof AddArtifactsRequest upload && changed == null) {
        willChange(new SessionId(upload.getUserContext().getUserId(), upload.getSessionId()));
      } else if (request instanceof CloneSessionRequest clone) {
        cloner = clone.getUserContext().getUserId();
      } else if (request instanceof ReattachExecuteRequest asked) {
        reattach = asked;
      }
    }

    /**
     * If saving throws, Spark's handler sends that error to the client in place of the response.
     */
    @Override
    public void sendMessage(R response) {
      if (response instanceof AnalyzePlanResponse) {
        RunOnce.finishCurrent();
      } else if (response instanceof CloneSessionResponse clone) {
        saveClone(new SessionId(cloner, clone.getNewSessionId()));
      } else {
        save();
      }
      super.sendMessage(response);
    }

    @Override
    public void close(Status status, Metadata trailers) {
      try {
        save(); // A failed call may have applied part of its change.
      } catch (Exception e) {
        LOG.debug("What a failed call had changed was taken back", e);
      }
      boolean stopping = journals.isStopping();
      if (stopping && getMethodDescriptor().getType().serverSendsOneMessage()) {
        super.close(unavailable(), new Metadata());
        return;
      }
      SparkException replacement =
          stopping && !status.isOk() ? RestartErrors.stopped() : lostOperation(status);
      if (replacement == null) {
        super.close(status, trailers);
      } else {
        StatusRuntimeException error = forClient(replacement);
        super.close(error.getStatus(), Optional.ofNullable(error.getTrailers()).orElse(trailers));
      }
    }

    /**
     * A client that reattaches and hears OPERATION_NOT_FOUND sends its request again. That is only
     * safe if the operation had no side effect and had sent nothing. Otherwise this returns the
     * error to send instead.
     */
    private @Nullable SparkException lostOperation(Status status) {
      ReattachExecuteRequest request = reattach;
      if (request == null || !String.valueOf(status.getDescription()).contains(NOT_FOUND)) {
        return null;
      }
      Optional<Journal> journal =
          journals
              .find(new SessionId(request.getUserContext().getUserId(), request.getSessionId()))
              .filter(Journal::isRestored);
      if (journal.isEmpty()) {
        return null;
      }
      if (journal.get().beganBeforeRestart(request.getOperationId())) {
        return RestartErrors.outcomeUnknown();
      }
      return request.hasLastResponseId() ? RestartErrors.queryEnded() : null;
    }

    private void willChange(SessionId session) {
      changed = session;
      refusalsBefore = journals.find(session).map(Journal::refusals).orElse(0);
    }

    private void save() {
      SessionId session = changed;
      if (session != null) {
        changed = null;
        journals.find(session).ifPresent(journal -> journal.save(refusalsBefore));
      }
    }

    private void saveClone(SessionId clone) {
      try {
        journals.find(clone).ifPresent(journal -> journal.save(0));
      } catch (Exception e) {
        Bridge.get(SessionDirectory.class).close(clone);
        throw e;
      }
    }
  }

  private static StatusRuntimeException forClient(SparkException error) {
    return StatusProto.toStatusRuntimeException(
        ErrorUtils$.MODULE$.buildStatusFromThrowable(error, Option.empty()));
  }
}
