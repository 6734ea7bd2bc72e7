package dev.hearth.streams;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Role;
import dev.hearth.common.Polling;
import dev.hearth.common.SessionId;
import dev.hearth.common.Threads;
import dev.hearth.connect.RunningStream;
import dev.hearth.durable.KeptRecords;
import dev.hearth.engine.EngineStarted;
import dev.hearth.python.env.HeldEnvironment;
import dev.hearth.python.env.PythonEnvironments;
import dev.hearth.python.setup.SessionEnvironments;
import dev.hearth.session.IncomingCall;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import dev.hearth.spark.hooks.inventory.SessionHooks;
import dev.hearth.spark.hooks.inventory.StateHooks;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.classic.StreamingQueryManager;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.connect.service.ExecuteHolder;
import org.apache.spark.sql.connect.service.ExecuteKey;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts one run of a kept stream, and clears it away. Each run gets a freshly restored session, so
 * the first one proves that the stream can survive a restart.
 */
@Singleton
final class KeptRuns {
  private static final Logger LOG = LoggerFactory.getLogger(KeptRuns.class);

  private final KeptRecords records;
  private final Sessions sessions;
  private final Access access;
  private final SnapshotRegistry snapshots;
  private final SessionEnvironments environments;

  /** The one that Spark's own threads have, with the operator's jars. */
  private volatile @Nullable ClassLoader loader;

  KeptRuns(
      KeptRecords records,
      Sessions sessions,
      Access access,
      SnapshotRegistry snapshots,
      SessionEnvironments environments) {
    this.records = records;
    this.sessions = sessions;
    this.access = access;
    this.snapshots = snapshots;
    this.environments = environments;
  }

  void noteLoader(@Observes @Priority(0) EngineStarted event) {
    loader = Thread.currentThread().getContextClassLoader();
  }

  /**
   * Starts a run, or throws what a client would have been told. It uses a new thread, because a
   * stream inherits the job tags and properties of the thread that starts it.
   */
  RunningStream start(Launch launch) {
    KeptStream stream = launch.stream();
    FutureTask<RunningStream> task =
        new FutureTask<>(
            () -> {
              Thread.currentThread().setContextClassLoader(loader);
              launch.takeThisThread();
              restoreAndStart(stream);
              return stream.run().orElseThrow();
            });
    Thread thread = Threads.start("hearth-kept-start", asItsUser(stream, task));
    Polling.until(
        Instant.MAX,
        () -> task.isDone() || !stream.isWanted() || Thread.currentThread().isInterrupted());
    if (!task.isDone()) {
      launch.giveUp(thread);
    }
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(task));
    } catch (ExecutionException e) {
      throw SparkErrors.rethrow(requireNonNull(e.getCause()));
    }
  }

  /** Ends an attempt: stops its run if need be, and closes its session. */
  void finish(KeptStream stream) {
    try {
      stream
          .run()
          .ifPresent(
              run -> {
                run.endNow(stream.endedFor());
                Polling.until(Instant.MAX, run::hasEnded);
              });
      Optional<Session> session = sessions.find(stream.session());
      records.close(stream.session());
      session.ifPresent(KeptRuns::dropLeftovers);
    } finally {
      stream.endAttempt();
    }
  }

  private Runnable asItsUser(KeptStream stream, Runnable work) {
    String user = stream.session().userId();
    return switch (stream.definition().trust()) {
      case CONFINED -> () -> access.serve(new Caller(user, Set.of(Role.USER)), work);
      case TRUSTED -> {
        String holder = stream.definition().trustedBy();
        Role role = holder.isEmpty() || access.stillTrusts(holder) ? Role.TRUSTED : Role.USER;
        yield () -> access.serve(new Caller(user, Set.of(role)), work);
      }
      case OPEN_SERVER -> work;
    };
  }

  private void restoreAndStart(KeptStream stream) throws IOException {
    SessionId id = stream.session();
    ExecutePlanRequest request =
        StartRequest.parse(records.entry(id, StartRequest.ENTRY).orElseThrow().bytes());
    Session session = records.open(id);
    IncomingCall.standIn(request);
    session
        .holder()
        .withSession(
            spark -> {
              WorkerSpec spec = snapshots.current().orElseThrow().spec();
              stream.noteSecretsUsed(spec.secrets().values());
              awaitPackages(id, spec);
              // What the user may ask for can have changed since the client was checked.
              execute(
                  session,
                  ConfinedUser.of(spark).map(user -> user.message(request)).orElse(request));
              return spark;
            });
  }

  /** Packages that cannot be installed fail the start, and so never replace a stream that works. */
  private void awaitPackages(SessionId id, WorkerSpec spec) {
    try {
      if (!spec.python().packages().isBlank()) {
        environments.hold(id, spec.python()).ifPresent(HeldEnvironment::close);
      }
    } catch (IOException e) {
      throw SparkErrors.rethrow(PythonEnvironments.unavailable(e));
    } catch (InterruptedException e) {
      throw SparkErrors.rethrow(e);
    }
  }

  /** Spark's planner needs an operation, whose response nobody reads. */
  private static void execute(Session session, ExecutePlanRequest request) {
    SessionId id = session.id();
    ExecuteKey key = new ExecuteKey(id.userId(), id.sessionId(), UUID.randomUUID().toString());
    ExecuteHolder operation = new ExecuteHolder(key, request, session.holder());
    operation.eventsManager().postStarted();
    try {
      new SparkConnectPlanner(operation)
          .process(request.getPlan().getCommand(), operation.responseObserver());
    } catch (Throwable e) {
      operation.eventsManager().postCanceled();
      throw e;
    } finally {
      operation.eventsManager().postClosed();
    }
  }

  /** Spark would hold the stopped query and its session for an hour, and a listener for ever. */
  private static void dropLeftovers(Session closed) {
    SparkSession spark = closed.holder().session();
    SessionHooks.STREAMS
        .of(SparkConnectService$.MODULE$.streamingSessionManager())
        .values()
        .removeIf(cached -> cached.session().equals(spark));
    StreamingQueryManager manager = StateHooks.STREAM_MANAGER.of(spark.sessionState());
    if (manager != null) {
      SparkContext context = spark.sparkContext();
      try {
        context.listenerBus().waitUntilEmpty(1_000);
      } catch (TimeoutException e) {
        LOG.debug("The Spark UI may miss the end of a stream of {}", closed.id());
      }
      context.removeSparkListener(ConnectHooks.STREAM_EVENTS.of(manager));
    }
  }
}
