package dev.hearth.arrow.inputfile;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.spark.hooks.SparkErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInArrow;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Evaluates {@code input_file_name()} or a related function below the Python operators, where
 * nothing has read ahead yet, and carries the result up the plan as an extra column.
 *
 * @param question the call of {@code input_file_name()}, {@code input_file_block_start()} or {@code
 *     input_file_block_length()}. The extra column is called the answer
 */
record FileColumn(Expression question) {

  static boolean isNeededAbove(LogicalPlan plan) {
    return runsPython(plan) && plan.exists(FileColumn::mayScanFiles);
  }

  static Project select(List<? extends NamedExpression> columns, LogicalPlan child) {
    return new Project(seq(List.<NamedExpression>copyOf(columns)), child);
  }

  /** Rewrites a unary node so that its child's last column is the answer. */
  LogicalPlan belowUnary(LogicalPlan node) {
    LogicalPlan child = node.children().head();
    if (!(node instanceof Filter filter) || runsPython(child)) {
      return withChild(node, 0, appendedTo(child));
    }
    // Deterministic conditions stay directly above the scan, which uses them to skip files.
    Map<Boolean, List<Expression>> plain =
        conjuncts(filter.condition())
            .collect(Collectors.partitioningBy(one -> one.deterministic() && !callsPython(one)));
    LogicalPlan below = appendedTo(filtered(plain.getOrDefault(true, List.of()), child));
    return filtered(plain.getOrDefault(false, List.of()), below);
  }

  /** The plan's columns, followed by the answer. */
  private LogicalPlan appendedTo(LogicalPlan plan) {
    if (!isNeededAbove(plan) || (plan instanceof RepartitionOperation moved && moved.shuffle())) {
      return askingAbove(plan);
    } else if (plan instanceof MapInPandas || plan instanceof MapInArrow) {
      requireOneFile(plan);
      return askingAbove(plan);
    } else if (plan instanceof Union) {
      return plan.withNewChildren(plan.children().toList().map(this::appendedTo));
    } else if (plan instanceof Project project) {
      LogicalPlan child = appendedTo(project.child());
      return select(plus(project.projectList(), child.output().last()), child);
    } else if (plan instanceof Expand expand) {
      LogicalPlan child = appendedTo(expand.child());
      Attribute answer = child.output().last();
      Seq<Seq<Expression>> rows = expand.projections().toList().map(row -> seq(plus(row, answer)));
      return new Expand(rows, seq(plus(expand.output(), answer)), child);
    }
    return passedThrough(plan);
  }

  /**
   * Carries the answer through a node that outputs all of its child's columns, such as a filter,
   * join or limit. Above any other node, such as an aggregate, the function is evaluated as in
   * Spark.
   */
  private LogicalPlan passedThrough(LogicalPlan plan) {
    int side = plan.children().indexWhere(child -> child.exists(FileColumn::mayScanFiles));
    LogicalPlan source = plan.children().apply(side);
    LogicalPlan trial = askingAbove(source);
    if (!withChild(plan, side, trial).outputSet().contains(trial.output().last())) {
      return askingAbove(plan);
    }
    if (plan.children().count(child -> child.exists(FileColumn::mayScanFiles)) > 1) {
      throw cannotTell(plan, "join");
    }
    LogicalPlan fed =
        plan instanceof Filter ? belowUnary(plan) : withChild(plan, side, appendedTo(source));
    Attribute answer = fed.output().find(column -> !plan.outputSet().contains(column)).get();
    return select(plus(plan.output(), answer), fed);
  }

  private LogicalPlan askingAbove(LogicalPlan plan) {
    Seq<String> none = seq(List.of());
    Alias answer =
        new Alias(
            question,
            question.prettyName(),
            NamedExpression.newExprId(),
            none,
            Option.empty(),
            none);
    List<NamedExpression> columns = new ArrayList<>(asJava(plan.output()));
    columns.add(answer);
    return select(columns, plan);
  }

  private void requireOneFile(LogicalPlan plan) {
    if (plan.exists(node -> mayScanFiles(node) && !scansOneFile(node))) {
      throw cannotTell(plan, "function");
    }
  }

  private RuntimeException cannotTell(LogicalPlan plan, String step) {
    String message =
        "%s() cannot tell which file a row of %s comes from. Select it before the %s."
            .formatted(question.prettyName(), plan.nodeName(), step);
    return SparkErrors.rethrow(
        new AnalysisException(
            message,
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Option.empty(),
            Map$.MODULE$.empty(),
            new QueryContext[0]));
  }

  private static boolean scansFiles(LogicalPlan node) {
    return node instanceof HiveTableRelation
        || (node instanceof LogicalRelation scan && scan.relation() instanceof HadoopFsRelation);
  }

  /**
   * Includes V2 connectors, which do not say what they read, and RDDs, because the frame of {@code
   * foreachBatch} is one.
   */
  private static boolean mayScanFiles(LogicalPlan node) {
    return scansFiles(node) || node instanceof DataSourceV2Relation || node instanceof LogicalRDD;
  }

  private static boolean scansOneFile(LogicalPlan node) {
    return node instanceof LogicalRelation scan
        && scan.relation() instanceof HadoopFsRelation files
        && files.inputFiles().length <= 1;
  }

  private static boolean runsPython(LogicalPlan plan) {
    return plan.exists(node -> node.expressions().exists(FileColumn::callsPython));
  }

  private static boolean callsPython(Expression expression) {
    return expression.exists(part -> part instanceof PythonFuncExpression);
  }

  private static Stream<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.concat(conjuncts(and.left()), conjuncts(and.right()))
        : Stream.of(condition);
  }

  private static LogicalPlan filtered(List<Expression> conditions, LogicalPlan child) {
    return conditions.stream()
        .reduce(And::new)
        .<LogicalPlan>map(condition -> new Filter(condition, child))
        .orElse(child);
  }

  private static LogicalPlan withChild(LogicalPlan parent, int index, LogicalPlan child) {
    List<LogicalPlan> children = new ArrayList<>(asJava(parent.children()));
    children.set(index, child);
    return parent.withNewChildren(seq(children));
  }

  private static <T> List<T> plus(Seq<T> values, T last) {
    return Stream.concat(asJava(values).stream(), Stream.of(last)).toList();
  }

  private static <T> Seq<T> seq(List<T> values) {
    return CollectionConverters.asScala(values).toList();
  }
}
