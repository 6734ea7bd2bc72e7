package dev.hearth.workers.pool;

import dev.hearth.common.CurrentQuery;
import dev.hearth.common.Wait;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.UploadList;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.FunctionCalls;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.WorkerHooks;
import dev.hearth.workers.Failures;
import dev.hearth.workers.OutsideMonitor;
import dev.hearth.workers.WorkerRequest;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.PythonWorker;
import org.apache.spark.api.python.PythonWorkerFactory;
import org.apache.spark.api.python.SimplePythonFunction;
import org.apache.spark.sql.execution.python.streaming.TransformWithStateInPySparkPythonRunnerUtils;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/** Sends every start, release and end of a Python worker in this JVM to the pool. */
public final class WorkerHandlers {
  /** Carries a function's version of Python to the pool. No worker sees it. */
  private static final String VERSION = "PYTHON_WORKER_FACTORY_VERSION";

  private final WorkerPool pool;
  private final Function<String, @Nullable String> threadProperties;
  private final Function<String, Optional<Snapshot>> snapshots;
  private final Function<Snapshot, String> credentials;

  /**
   * @param threadProperties the local properties of a thread that runs no task
   * @param credentials the token with which a session's streaming workers call back
   */
  public WorkerHandlers(
      WorkerPool pool,
      Function<String, @Nullable String> threadProperties,
      Function<String, Optional<Snapshot>> snapshots,
      Function<Snapshot, String> credentials) {
    this.credentials = credentials;
    this.pool = pool;
    this.threadProperties = threadProperties;
    this.snapshots = snapshots;
  }

  public Map<Hook, Handler> handlers() {
    return Map.of(
        WorkerHooks.CREATE_WORKER,
        this::create,
        WorkerHooks.CREATE_STREAMING_WORKER,
        this::createForStream,
        WorkerHooks.RELEASE_WORKER,
        call -> handBack(call, pool::release),
        WorkerHooks.DESTROY_WORKER,
        call -> handBack(call, pool::destroy),
        WorkerHooks.FACTORY_MONITOR,
        call -> null,
        WorkerHooks.FUNCTION_VARIABLES,
        WorkerHandlers::withVersion,
        WorkerHooks.FIND_FILE,
        this::findFile,
        WorkerHooks.XML_SCHEMA,
        this::findSchema,
        WorkerHooks.STATE_SERVER,
        this::guardState);
  }

  private Object create(Call call) {
    Map<String, String> variables =
        CollectionConverters.asJava(call.<scala.collection.Map<String, String>>argument(3));
    return acquire(request(call.argument(1), snapshot(), variables, false));
  }

  private Object createForStream(Call call) {
    PythonWorkerFactory factory = call.self();
    Snapshot snapshot = snapshot();
    Map<String, String> variables =
        CallbackVariables.complete(
            CollectionConverters.asJava(WorkerHooks.FACTORY_VARIABLES.of(factory)),
            snapshot,
            pool.runtime().base(false),
            credentials);
    return acquire(request(WorkerHooks.FACTORY_MODULE.of(factory), snapshot, variables, true));
  }

  /** The interpreter that Spark names is ignored: only some of its runners follow the session. */
  private static WorkerRequest request(
      String module, @Nullable Snapshot snapshot, Map<String, String> given, boolean streaming) {
    if (snapshot == null && !module.equals(WorkerRequest.LOOKUP_MODULE)) {
      // It would run without its session's variables, and unconfined.
      throw Failures.raise("This Python function runs for no session.");
    }
    Map<String, String> variables = new HashMap<>(given);
    String version = variables.remove(VERSION);
    WorkerSpec spec = snapshot == null ? WorkerSpec.PLAIN : snapshot.spec();
    return new WorkerRequest(
        module, snapshot, version == null ? spec : spec.forVersion(version), variables, streaming);
  }

  private static Object withVersion(Call call) {
    Map<String, String> variables = new HashMap<>(call.<Map<String, String>>proceed());
    variables.put(VERSION, call.<SimplePythonFunction>self().pythonVer());
    return variables;
  }

  /** A JVM function, or a reader's option, finds an upload in the folder that workers have. */
  private Object findFile(Call call) throws IOException, InterruptedException {
    Optional<String> upload = upload(call.argument(0));
    return upload.isPresent() ? upload.get() : call.proceed();
  }

  private @Nullable Object guardState(Call call) {
    Snapshot snapshot = snapshot();
    String secret = pool.runtime().stateSecret(snapshot == null ? null : snapshot.session());
    TransformWithStateInPySparkPythonRunnerUtils runner = call.self();
    call.proceed();
    runner.stateServerSocket_$eq(new StateSocket(runner.stateServerSocket(), secret));
    return null;
  }

  private Object findSchema(Call call) throws IOException, InterruptedException {
    if (Optional.ofNullable(snapshotId())
        .flatMap(snapshots)
        .map(one -> one.spec().isConfined())
        .orElse(true)) {
      // A schema can include any file or URL.
      throw Forbidden.raise("validate XML against an XSD", "Validate it in a Python function.");
    }
    Optional<String> upload = upload(call.argument(0));
    return upload.isPresent() ? call.proceedWith("file:" + upload.get()) : call.proceed();
  }

  private Optional<String> upload(String name) throws IOException, InterruptedException {
    UploadList uploads =
        Optional.ofNullable(snapshotId())
            .flatMap(snapshots)
            .map(snapshot -> snapshot.spec().uploads())
            .orElse(UploadList.NONE);
    if (uploads.version().isEmpty()) {
      return Optional.empty();
    }
    // The snapshot's request keeps the folder from being superseded.
    Path folder = pool.folders().hold(uploads);
    pool.folders().release(folder);
    File file = new File(folder.toFile(), name);
    return file.exists() ? Optional.of(file.getPath()) : Optional.empty();
  }

  private Object acquire(WorkerRequest request) {
    TaskContext task = TaskContext.get();
    PooledWorker worker = pool.reuse(request, task);
    if (worker == null) {
      String why = "A Python worker is starting, or waits for room under hearth.workers.max-count.";
      try (Wait wait = Wait.begin(Wait.Reason.WORKER, why)) {
        worker =
            OutsideMonitor.call(
                SparkEnv.get(), CurrentQuery.carriedInto(() -> pool.start(request, task)));
      }
    }
    FunctionCalls.note(task);
    pool.output().noteUse(worker.process().pid(), request.streaming());
    return new Tuple2<PythonWorker, Option<ProcessHandle>>(worker, Option.apply(worker.process()));
  }

  private static @Nullable Object handBack(Call call, Consumer<PooledWorker> action) {
    action.accept(call.argument(4));
    return null;
  }

  private @Nullable String snapshotId() {
    TaskContext task = TaskContext.get();
    return task == null
        ? threadProperties.apply(Snapshot.LOCAL_PROPERTY)
        : task.getLocalProperty(Snapshot.LOCAL_PROPERTY);
  }

  /** The valid snapshot of the calling task or request, or null for the server's own work. */
  private @Nullable Snapshot snapshot() {
    String id = snapshotId();
    if (id == null) {
      return null;
    }
    Snapshot snapshot =
        snapshots
            .apply(id)
            .orElseThrow(
                () -> Failures.raise("The request that needed this Python worker has ended."));
    if (snapshot.refusal() != null) {
      throw SparkErrors.rethrow(SparkErrors.of(snapshot.refusal()));
    }
    return snapshot;
  }
}
