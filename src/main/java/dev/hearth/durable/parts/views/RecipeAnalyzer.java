package dev.hearth.durable.parts.views;

import dev.hearth.access.ConfinedUser;
import dev.hearth.durable.parts.FunctionSlot;
import dev.hearth.durable.parts.Messages;
import dev.hearth.durable.parts.PythonSource;
import dev.hearth.variables.Variables;
import java.util.List;
import org.apache.spark.connect.proto.CreateDataFrameViewCommand;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.UnresolvedExecuteImmediate;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.CompoundBody;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoDir;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ParsedStatement;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.command.CreateViewCommand;
import org.apache.spark.sql.execution.command.ViewHelper;
import org.apache.spark.sql.internal.SQLConf;
import scala.Function0;
import scala.Function1;
import scala.Option;

/**
 * Analyzes a recipe in a private clone of the session, set back to the state in which the view was
 * created. The real session's other requests are not affected.
 */
final class RecipeAnalyzer extends SparkConnectPlanner implements AutoCloseable {
  private static final List<Class<?>> COMMANDS =
      List.of(
          Command.class,
          ParsedStatement.class,
          InsertIntoDir.class,
          CompoundBody.class,
          UnresolvedExecuteImmediate.class,
          org.apache.spark.sql.catalyst.plans.logical.Call.class);

  private final SparkSession spark;

  RecipeAnalyzer(SessionHolder holder) {
    super(new WithoutPlanCache(holder), Option.empty());
    spark = holder.session().cloneSession();
    empty();
  }

  @Override
  public SparkSession session() {
    return spark;
  }

  /** The plan that a view of the recipe's relation would hold. */
  LogicalPlan analyze(String name, Recipe recipe) {
    Relation stored = recipe.parsed();
    Relation relation = ConfinedUser.of(spark).map(user -> user.message(stored)).orElse(stored);
    Function0<LogicalPlan> work =
        () -> {
          recipe.surroundings().install(this);
          Messages.contents(relation).forEach(this::requireQuery);
          return planOfView(name, relation);
        };
    // This thread is already analyzing the query that reads the view, so start a new context.
    return spark.withActive(
        () ->
            SQLConf.withExistingConf(
                spark.sessionState().conf(), () -> AnalysisContext.withNewAnalysisContext(work)));
  }

  /** Frees the clone's state, since the plan's file indexes keep the clone itself alive. */
  @Override
  public void close() {
    empty();
  }

  private void empty() {
    spark.sessionState().catalog().clearTempTables();
    spark.sessionState().catalogManager().tempVariableManager().clear();
    FunctionSlot.allIn(spark).keySet().forEach(slot -> slot.replace(spark, null));
    PythonSource.allIn(spark).clear();
    spark
        .sessionState()
        .conf()
        .settings()
        .keySet()
        .removeIf(key -> key.startsWith(Variables.PREFIX));
  }

  /** Analyzes the CREATE VIEW command without running it. */
  private LogicalPlan planOfView(String name, Relation relation) {
    var message =
        org.apache.spark.connect.proto.Command.newBuilder()
            .setCreateDataframeView(
                CreateDataFrameViewCommand.newBuilder()
                    .setName(new TableIdentifier(name).quotedString())
                    .setInput(relation))
            .build();
    LogicalPlan parsed = transformCommand(message).get().apply(null);
    CreateViewCommand command =
        (CreateViewCommand)
            spark.sessionState().executePlan(parsed, CommandExecutionMode.SKIP()).analyzed();
    return ViewHelper.createTemporaryViewRelation(
            command.name(),
            spark,
            false,
            any -> Option.empty(),
            Option.empty(),
            command.plan(),
            command.plan(),
            command.referredTempFunctions(),
            Option.empty())
        .plan()
        .get();
  }

  /**
   * Rejects a relation that Spark would execute during planning, since no command may run twice,
   * and one that reads state which a restart loses.
   */
  private void requireQuery(Object content) {
    if (content instanceof Relation relation
        && (relation.hasCatalog()
            || relation.hasExtension()
            || (relation.hasSql()
                && transformRelation(relation).exists(RecipeAnalyzer::isCommand)))) {
      throw new IllegalStateException("It was made from the result of a command.");
    }
    if (content instanceof Relation relation
        && (relation.hasCachedRemoteRelation() || relation.hasMlRelation())) {
      throw new IllegalStateException("It reads a checkpoint or a model, which is not kept.");
    }
  }

  private static Object isCommand(LogicalPlan node) {
    return COMMANDS.stream().anyMatch(type -> type.isInstance(node));
  }

  /**
   * A holder for the same session, with its uploads and local DataFrames. It bypasses the plan
   * cache, whose plans were analyzed in the present state.
   */
  @SuppressWarnings("serial") // It never leaves the driver.
  private static final class WithoutPlanCache extends SessionHolder {
    private final SessionHolder original;

    WithoutPlanCache(SessionHolder original) {
      super(original.userId(), original.sessionId(), original.session());
      this.original = original;
    }

    @Override
    public LogicalPlan usePlanCache(
        Relation relation, boolean keep, Function1<Relation, LogicalPlan> transform) {
      return transform.apply(relation);
    }

    @Override
    public Option<org.apache.spark.util.CollectionAccumulator<byte[]>> pythonAccumulator() {
      return original.pythonAccumulator();
    }
  }
}
