package dev.hearth.durable.parts.views;

import dev.hearth.durable.DurableConfig;
import dev.hearth.durable.parts.Messages;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.RequestScope;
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
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.spark.connect.proto.CreateDataFrameViewCommand;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.Read;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.CreateTempViewUsing;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/** Writes down a view's recipe as the view is made, while any that it replaces is still there. */
@Singleton
public final class Recipes implements RequestScope, SparkCustomizer {
  private static final Logger LOG = LoggerFactory.getLogger(Recipes.class);

  /** The view that this thread is making. */
  private record Making(SparkSession spark, Callable<String> name, Relation relation) {}

  private final ThreadLocal<@Nullable Making> making = new ThreadLocal<>();
  private final DurableConfig config;

  Recipes(DurableConfig config) {
    this.config = config;
  }

  @Override
  public void customize(SparkSetup setup) {
    if (config.durable()) {
      setup.hook(StateHooks.NEW_VIEW, this::create);
      setup.hook(StateHooks.VIEW_ON_SOURCE, this::createOnSource);
      setup.hook(StateHooks.READ_VIEW, RestoredView::read);
    }
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    if (!(Messages.unpacked(request) instanceof ExecutePlanRequest execute
        && execute.getPlan().getCommand().hasCreateDataframeView())) {
      return work.get();
    }
    CreateDataFrameViewCommand command = execute.getPlan().getCommand().getCreateDataframeView();
    SparkSession spark = request.session().holder().session();
    Callable<String> name =
        () -> spark.sessionState().sqlParser().parseTableIdentifier(command.getName()).table();
    return within(new Making(spark, name, command.getInput()), work);
  }

  /** CREATE TEMPORARY VIEW ... USING is a view of what spark.read would give. */
  private @Nullable Object createOnSource(Call call) {
    CreateTempViewUsing command = call.self();
    Read.DataSource.Builder source =
        Read.DataSource.newBuilder()
            .setFormat(command.provider())
            .putAllOptions(CollectionConverters.asJava(command.options()));
    OptionConverters.toJava(command.userSpecifiedSchema())
        .ifPresent(schema -> source.setSchema(schema.json()));
    Relation read = Relation.newBuilder().setRead(Read.newBuilder().setDataSource(source)).build();
    return within(new Making(call.argument(0), command.tableIdent()::table, read), call::proceed);
  }

  private @Nullable Object within(Making view, Supplier<@Nullable Object> work) {
    Making outer = making.get();
    making.set(view);
    try {
      return work.get();
    } finally {
      making.set(outer);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private TemporaryViewRelation create(Call call) throws Exception {
    TemporaryViewRelation view = call.proceed();
    TableIdentifier name = call.argument(0);
    Making current = making.get();
    if (current != null
        && current.spark() == call.<Object>argument(1)
        && view.plan().isDefined()
        && name.database().isEmpty()
        && name.table().equals(current.name().call())) {
      try {
        note(view, current);
      } catch (Exception | StackOverflowError e) {
        LOG.warn("A view will not outlast a restart: {}", e.getClass().getName());
      }
    }
    return view;
  }

  private static void note(TemporaryViewRelation view, Making making) {
    LogicalPlan plan = view.plan().get();
    Map<String, SavedView> reads = viewsRead(plan, making.spark());
    List<Object> contents = Messages.contents(making.relation());
    Map<String, String> ids = new HashMap<>();
    reads.forEach(
        (name, read) -> {
          ids.put(name, read.id);
          contents.add(Objects.toString(read.definition.text(), ""));
        });
    Recipe recipe =
        new Recipe(
            making.relation().toByteArray(),
            Surroundings.of(making.spark(), Messages.text(contents)),
            ids,
            PlanWalk.seeds(plan),
            Listing.allIn(plan),
            Fingerprint.of(plan));
    ViewNote.attach(view, SavedView.of(ViewDefinition.of(view.tableMeta(), recipe), reads), null)
        .watch(plan);
  }

  /** A text looks its views up at each use, so they count. Another DataFrame's view has its own. */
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
        reads.put(read.getKey(), ViewNote.of(read.getValue()).saved());
      }
      if (read == null || read.getValue().tableMeta().viewText().isDefined()) {
        pending.addAll(CollectionConverters.asJava(node.children()));
        pending.addAll(CollectionConverters.asJava(node.subqueries()));
      }
    }
    return reads;
  }
}
