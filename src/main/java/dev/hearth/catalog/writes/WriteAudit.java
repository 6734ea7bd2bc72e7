package dev.hearth.catalog.writes;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.access.grants.StreamRights;
import dev.hearth.access.owners.CommandEffects;
import dev.hearth.admin.sessions.AdminConfig;
import dev.hearth.audit.AuditLog;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.secrecy.Mask;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.CatalogHooks;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkThrowable;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryListener.QueryTerminatedEvent;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.util.Either;

/**
 * Gives each command that writes or drops a table or a path a line in the audit log, before its
 * call is answered. A stream gets one when it starts, and one when it ends.
 */
@Singleton
final class WriteAudit implements SparkCustomizer {
  private static final String STREAM = "WriteStream";
  private static final String FAILED = "failed";

  /** A URL's user and password, and its query, which may hold a signature. */
  private static final Pattern CREDENTIALS =
      Pattern.compile("(?<=://)[^/:]*+:(?!\\d+/).*(?=@)|(?<=\\?).*=.*", Pattern.DOTALL);

  /** Commands run others, as an overwrite runs a drop. Only the user's own is recorded. */
  private static final ThreadLocal<Boolean> IN_WRITE = new ThreadLocal<>();

  private record Line(@Nullable String who, String action, String target) {}

  private final AuditLog audit;
  private final CommandEffects effects;
  private final StreamRights streamRights;
  private final SnapshotRegistry snapshots;
  private final Optional<String> visibleNames;
  private final Map<UUID, Line> streams = new ConcurrentHashMap<>();

  WriteAudit(
      AuditLog audit,
      SnapshotRegistry snapshots,
      AdminConfig admin,
      CommandEffects effects,
      StreamRights streamRights) {
    this.effects = effects;
    this.streamRights = streamRights;
    this.audit = audit;
    this.snapshots = snapshots;
    this.visibleNames = admin.visibleNames();
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(
        CatalogHooks.EXECUTION_OR_FAILED_ANALYSIS,
        call -> effects.around(call.argument(0), () -> execute(call)));
    setup.hook(CatalogHooks.NEW_STREAM, this::createStream);
  }

  void followStreams(@Observes EngineStarted event) {
    SparkContext.getOrCreate()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onOtherEvent(SparkListenerEvent other) {
                if (other instanceof QueryTerminatedEvent end) {
                  endStream(end);
                }
              }
            });
  }

  private @Nullable Object execute(Call call) {
    QueryExecution execution = call.argument(0);
    boolean analysisFailed = call.<Either<?, ?>>argument(2).isLeft();
    // A user's plan has this mode. Each command in it runs as a plan of its own, in another.
    boolean usersPlan = execution.mode().equals(CommandExecutionMode.ALL());
    List<Line> lines =
        usersPlan == analysisFailed && IN_WRITE.get() == null
            ? lines(Write.in(execution.logical()))
            : List.of();
    if (lines.isEmpty()) {
      return call.proceed();
    }
    IN_WRITE.set(true);
    try {
      Object result = call.proceed();
      lines.forEach(line -> record(line, "succeeded", null));
      return result;
    } catch (Throwable e) {
      lines.forEach(line -> record(line, FAILED, kindOf(e)));
      throw e;
    } finally {
      IN_WRITE.remove();
    }
  }

  private StreamingQuery createStream(Call call) {
    List<Line> lines = lines(sinkOf(call).map(sink -> new Write(STREAM, sink)).stream().toList());
    try {
      StreamingQuery stream = streamRights.create(call);
      for (Line line : lines) {
        streams.put(stream.runId(), line);
        record(line, "started", null);
      }
      return stream;
    } catch (Throwable e) {
      lines.forEach(line -> record(line, FAILED, kindOf(e)));
      throw e;
    }
  }

  private static Optional<String> sinkOf(Call call) {
    Table sink = call.argument(5);
    Option<Tuple2<TableCatalog, Identifier>> table = call.argument(11);
    // The older kind of sink has no name.
    String format = sink instanceof Sink ? sink.getClass().getSimpleName() : sink.name();
    return table.isDefined()
        ? Optional.of(Targets.qualified(table.get()._1(), table.get()._2()))
        : Optional.ofNullable(Targets.describe(call.argument(12)))
            .or(
                () ->
                    Targets.ofSource(
                        format, asJava(call.<scala.collection.Map<String, String>>argument(4))));
  }

  private void endStream(QueryTerminatedEvent end) {
    Line line = streams.remove(end.runId());
    if (line != null) {
      String result = end.exception().isDefined() ? FAILED : "stopped";
      record(line, result, end.errorClassOnException().getOrElse(() -> null));
    }
  }

  private List<Line> lines(List<Write> writes) {
    Snapshot snapshot = writes.isEmpty() ? null : snapshots.current().orElse(null);
    if (snapshot == null || snapshot.session().isInternal()) {
      return List.of();
    }
    String user = snapshot.session().userId();
    Mask mask =
        Mask.of(
            Mask.secretsIn(
                snapshot.spec().environment(),
                name -> visibleNames.filter(name::matches).isPresent()));
    return writes.stream()
        .map(
            write ->
                new Line(
                    user.isEmpty() ? null : user,
                    write.action(),
                    CREDENTIALS.matcher(mask.apply(write.target())).replaceAll("***")))
        .toList();
  }

  private void record(Line line, String result, @Nullable String reason) {
    audit.record(line.who(), line.action(), line.target(), result, reason);
  }

  /** A message may quote rows and values. */
  private static String kindOf(Throwable error) {
    return ExceptionUtils.stream(error)
        .map(cause -> cause instanceof SparkThrowable known ? known.getCondition() : null)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(error.getClass().getSimpleName());
  }
}
