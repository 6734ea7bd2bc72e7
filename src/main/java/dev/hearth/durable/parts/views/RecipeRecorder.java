package dev.hearth.durable.parts.views;

import dev.hearth.durable.DurableConfig;
import dev.hearth.durable.RunOnce;
import dev.hearth.durable.RunningCall;
import dev.hearth.durable.parts.Messages;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.StateHooks;
import jakarta.inject.Singleton;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.connect.proto.CreateDataFrameViewCommand;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.connect.proto.Read;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.CreateTempViewUsing;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/**
 * Records a {@link Recipe} for each new DataFrame view. This happens before the view enters the
 * catalog, because it may read the view that it replaces.
 */
@Singleton
final class RecipeRecorder implements SparkCustomizer {
  private static final Logger LOG = LoggerFactory.getLogger(RecipeRecorder.class);

  private final DurableConfig config;

  RecipeRecorder(DurableConfig config) {
    this.config = config;
  }

  @Override
  public void customize(SparkSetup setup) {
    if (config.durable()) {
      setup.hook(StateHooks.NEW_VIEW, RecipeRecorder::create);
      setup.hook(StateHooks.READ_VIEW, RestoredView::read);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static TemporaryViewRelation create(Call call) {
    TemporaryViewRelation view = call.proceed();
    TableIdentifier name = call.argument(0);
    SparkSession spark = call.argument(1);
    // Skips SQL views, global views, and the views that are analyzed on a copy of the session.
    RunningCall request = RunOnce.current().orElse(null);
    if (request != null
        && request.session().holder().session() == spark
        && view.plan().isDefined()
        && name.database().isEmpty()) {
      try {
        relationOf(name.table(), request, spark)
            .ifPresent(relation -> record(view, relation, spark));
      } catch (Exception | StackOverflowError e) {
        LOG.warn("A view will not outlast a restart: {}", e.getClass().getName());
      }
    }
    return view;
  }

  /** The DataFrame that the request is turning into a view of this name. */
  private static Optional<Relation> relationOf(String name, RunningCall request, SparkSession spark)
      throws ParseException {
    if (request.command() instanceof CreateTempViewUsing using
        && using.tableIdent().table().equals(name)) {
      return Optional.of(asRead(using));
    }
    if (request.content() instanceof Plan plan && plan.getCommand().hasCreateDataframeView()) {
      CreateDataFrameViewCommand command = plan.getCommand().getCreateDataframeView();
      if (spark
          .sessionState()
          .sqlParser()
          .parseTableIdentifier(command.getName())
          .table()
          .equals(name)) {
        return Optional.of(command.getInput());
      }
    }
    return Optional.empty();
  }

  /** CREATE TEMPORARY VIEW ... USING is equivalent to a view of {@code spark.read}. */
  private static Relation asRead(CreateTempViewUsing command) {
    Read.DataSource.Builder source =
        Read.DataSource.newBuilder()
            .setFormat(command.provider())
            .putAllOptions(CollectionConverters.asJava(command.options()));
    OptionConverters.toJava(command.userSpecifiedSchema())
        .ifPresent(schema -> source.setSchema(schema.json()));
    return Relation.newBuilder().setRead(Read.newBuilder().setDataSource(source)).build();
  }

  private static void record(TemporaryViewRelation view, Relation relation, SparkSession spark) {
    LogicalPlan plan = view.plan().get();
    Map<String, SavedView> reads = viewsRead(plan, spark);
    List<Object> contents = Messages.contents(relation);
    Map<String, String> ids = new HashMap<>();
    reads.forEach(
        (name, read) -> {
          ids.put(name, read.id);
          contents.add(Objects.toString(read.definition.text(), ""));
        });
    Recipe recipe =
        new Recipe(
            relation.toByteArray(),
            AnalysisState.of(spark, Messages.text(contents)),
            ids,
            PlanWalk.seeds(plan),
            FileListing.allIn(plan),
            PlanFingerprint.of(plan));
    ViewTag.attach(view, SavedView.of(ViewDefinition.of(view.tableMeta(), recipe), reads), null)
        .watch(plan);
  }

  /**
   * The temporary views that a plan depends on. The search descends into a SQL view, which resolves
   * its own views by name at each use. It stops at a DataFrame view, whose recipe already lists its
   * dependencies.
   */
  private static Map<String, SavedView> viewsRead(LogicalPlan plan, SparkSession spark) {
    IdentityHashMap<CatalogTable, Map.Entry<String, TemporaryViewRelation>> live =
        new IdentityHashMap<>();
    TempViews.in(spark).entrySet().forEach(entry -> live.put(entry.getValue().tableMeta(), entry));
    Map<String, SavedView> reads = new HashMap<>();
    Deque<LogicalPlan> pending = new ArrayDeque<>(List.of(plan));
    while (!pending.isEmpty()) {
      LogicalPlan node = pending.pop();
      var read = node instanceof View view ? live.get(view.desc()) : null;
      if (read != null) {
        reads.put(read.getKey(), ViewTag.of(read.getValue()).saved());
      }
      if (read == null || read.getValue().tableMeta().viewText().isDefined()) {
        pending.addAll(CollectionConverters.asJava(node.children()));
        pending.addAll(CollectionConverters.asJava(node.subqueries()));
      }
    }
    return reads;
  }
}
