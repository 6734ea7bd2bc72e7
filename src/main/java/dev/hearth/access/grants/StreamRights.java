package dev.hearth.access.grants;

import com.google.common.collect.MapMaker;
import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Securables;
import dev.hearth.engine.EngineStarted;
import dev.hearth.rights.Holdings;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.PythonUse;
import dev.hearth.spark.hooks.Call;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.datasources.v2.python.PythonTable;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.apache.spark.sql.execution.streaming.sinks.FileStreamSink;
import org.apache.spark.sql.streaming.StreamingQueryListener.QueryProgressEvent;
import scala.Option;
import scala.Tuple2;

/**
 * Checks a stream's sources and sink at its start, and before each batch once rights have changed.
 */
@Singleton
public final class StreamRights {
  private static final class Needs {
    final Optional<Securable> sink;
    final String user = CurrentUserContext.getCurrentUserOrEmpty();
    long checkedAt = -1;

    Needs(Optional<Securable> sink) {
      this.sink = sink;
    }
  }

  private static final Pattern RUNS_PYTHON = Pattern.compile("Foreach|Python");

  private final Rights rights;
  private final Holdings holdings;
  private final Access access;
  private final SnapshotRegistry snapshots;
  private final Map<StreamExecution, Needs> streams = new MapMaker().weakKeys().makeMap();

  StreamRights(Rights rights, Holdings holdings, Access access, SnapshotRegistry snapshots) {
    this.snapshots = snapshots;
    this.rights = rights;
    this.holdings = holdings;
    this.access = access;
  }

  /** Runs Spark's {@code createQuery}, if the user may. */
  public StreamingQueryWrapper create(Call call) {
    Dataset<?> source = call.argument(3);
    Option<Tuple2<TableCatalog, Identifier>> table = call.argument(11);
    Optional<Securable> sink =
        table.isDefined()
            ? Optional.of(Securables.of(table.get()._1(), table.get()._2()))
            : PlanTargets.of(call.argument(12))
                .or(
                    () ->
                        writesFiles(call.argument(5))
                            ? PlanTargets.ofOptions(call.argument(4))
                            : Optional.empty());
    ConfinedUser.of(source.sparkSession())
        .ifPresent(user -> check(user, source.queryExecution().analyzed(), sink));
    StreamingQueryWrapper stream = call.proceed();
    checkRestart(stream);
    streams.put(stream.streamingQuery(), new Needs(sink));
    return stream;
  }

  /** Call it on the stream's thread. It throws, and so ends the stream, if a right is gone. */
  public void beforeBatch(StreamExecution stream) {
    Needs needs = streams.get(stream);
    long version = rights.version();
    if (needs != null && needs.checkedAt != version) {
      ConfinedUser.of(stream.sparkSession())
          .ifPresent(
              user ->
                  access.audited(
                      user.name(),
                      () -> {
                        checkWorkers(user, stream);
                        return check(user, stream.analyzedPlan(), needs.sink);
                      }));
      needs.checkedAt = version;
    }
  }

  /** Notes who has last written to a stream's table. */
  void followProgress(@Observes EngineStarted event) {
    SparkContext.getOrCreate()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onOtherEvent(SparkListenerEvent other) {
                if (other instanceof QueryProgressEvent batch
                    && batch.progress().numInputRows() > 0) {
                  noteWrite(batch.progress().runId());
                }
              }
            });
  }

  private void noteWrite(UUID run) {
    streams.forEach(
        (stream, needs) ->
            needs
                .sink
                .filter(sink -> stream.runId().equals(run) && sink.kind() == Securable.Kind.TABLE)
                .ifPresent(table -> holdings.noteWrite(table, needs.user)));
  }

  private LogicalPlan check(ConfinedUser user, LogicalPlan plan, Optional<Securable> sink) {
    sink.ifPresent(user::requireWrite);
    return new RightsCheck(rights, access, user).checked(plan);
  }

  /** Its workers go on with the secrets and the folders that the stream started with. */
  private void checkWorkers(ConfinedUser user, StreamExecution stream) {
    if (PythonUse.inExecution(stream.analyzedPlan())
        || RUNS_PYTHON.matcher(stream.sink().getClass().getSimpleName()).find()
        || stream
            .analyzedPlan()
            .exists(
                node ->
                    node instanceof StreamingRelationV2 read
                        && read.table() instanceof PythonTable)) {
      snapshots
          .current()
          .map(Snapshot::spec)
          .ifPresent(
              spec -> {
                spec.secrets()
                    .values()
                    .forEach(
                        secret ->
                            rights.require(
                                user.actor(), Privilege.READ, Securable.ofSecret(secret)));
                spec.folders()
                    .readable()
                    .forEach(folder -> user.requireRead(Securable.ofLocation(folder)));
                spec.folders()
                    .writable()
                    .forEach(folder -> user.requireWrite(Securable.ofLocation(folder)));
              });
    }
  }

  /** The older kind of sink. To a Python data source, a path is only an option. */
  private static boolean writesFiles(Object sink) {
    return sink instanceof FileStreamSink || sink.getClass().getSimpleName().equals("DeltaSink");
  }

  /** Spark stops a stream whose id a new one has, and a checkpoint can be given any id. */
  private static void checkRestart(StreamingQueryWrapper stream) {
    SparkSession session = stream.sparkSession();
    StreamExecution running = session.sharedState().activeStreamingQueries().get(stream.id());
    Optional<ConfinedUser> user = ConfinedUser.of(session);
    if (running != null
        && user.isPresent()
        && !user.equals(ConfinedUser.of(running.sparkSession()))) {
      throw Forbidden.raise("replace a stream that is another user's, or not confined", "");
    }
  }
}
