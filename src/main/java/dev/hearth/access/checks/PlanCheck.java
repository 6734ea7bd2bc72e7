package dev.hearth.access.checks;

import dev.hearth.access.Allowlist;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Confs;
import dev.hearth.access.Formats;
import dev.hearth.access.Options;
import dev.hearth.access.sql.GrantParser;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.PythonUse;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.Strings;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.GlobalTempView$;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Call;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ParsedStatement;
import org.apache.spark.sql.catalyst.plans.logical.ScriptTransformation;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.command.CreateViewCommand;
import org.apache.spark.sql.execution.command.ExternalCommandExecutor;
import org.apache.spark.sql.execution.command.SetCommand;
import org.apache.spark.sql.execution.datasources.CreateTempViewUsing;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/** Checks a confined user's plan before it is resolved. Each kind of command must be listed. */
final class PlanCheck {
  private static final Allowlist COMMANDS = Allowlist.read("commands.txt");
  private static final String HIVE_VARIABLE = "hivevar:";

  private final SparkSession session;
  private final ConfinedUser user;
  private final Confs confs;
  private final Formats formats;
  private final PlanFieldRules fields;

  PlanCheck(
      SparkSession session, ConfinedUser user, Confs confs, Formats formats, Options options) {
    this.session = session;
    this.user = user;
    this.confs = confs;
    this.formats = formats;
    this.fields = new PlanFieldRules(session, user, formats, options);
  }

  void checkText(String sql) {
    confs.checkSubstitutions(sql);
  }

  /** For a table's name, as a TableIdentifier or as its parts. */
  Object checkedName(Object name) {
    return fields.name(name, false);
  }

  /** The plan with its paths made absolute. Spark analyzes each subquery and view on its own. */
  LogicalPlan checked(LogicalPlan plan) {
    return plan.resolveOperatorsDown(
        new AbstractPartialFunction<>() {
          @Override
          public boolean isDefinedAt(LogicalPlan node) {
            return true;
          }

          @Override
          public LogicalPlan apply(LogicalPlan node) {
            return node instanceof SetCommand set && listsAll(set)
                ? visibleConfs(set)
                : checkedNode(node);
          }
        });
  }

  /** Checks a node with its name and the plans in its fields, but not its other children. */
  @SuppressWarnings("ReferenceEquality") // Comparing large plans would take long.
  LogicalPlan checkedNode(LogicalPlan node) {
    checkKind(node);
    if (node instanceof SetCommand set) {
      return checkedSet(set);
    }
    if (node instanceof CreateTempViewUsing view
        && view.global()
        && formats.check(view.provider()) == Formats.Kind.PYTHON) {
      throw sharedPython();
    }
    Object[] values = new Object[node.productArity()];
    boolean changed = false;
    for (int index = 0; index < values.length; index++) {
      Object value = node.productElement(index);
      if (value instanceof LogicalPlan inner) {
        boolean later =
            !(inner instanceof UnresolvedIdentifier)
                && node.children().exists(child -> child == inner);
        values[index] = later ? inner : checked(inner);
        changed |= values[index] != inner;
      } else {
        values[index] = fields.checked(node, node.productElementName(index), value);
        changed |= !Objects.equals(values[index], value);
      }
    }
    return changed ? node.makeCopy(values) : node;
  }

  /** For what only the resolved plan shows. */
  void checkAnalyzed(LogicalPlan plan) {
    if (plan instanceof CreateViewCommand view
        && view.viewType() instanceof GlobalTempView$
        && (PythonUse.inExecution(view.plan())
            || view.plan().exists(LogicalRDD.class::isInstance))) {
      throw sharedPython();
    }
    checkResolved(plan);
  }

  /** Spark checks each subquery on its own. */
  private static void checkResolved(LogicalPlan node) {
    if (node.analyzed()) {
      return;
    }
    if (node instanceof ScriptTransformation) {
      checkKind(node);
    }
    for (Expression root : CollectionConverters.asJava(node.expressions())) {
      root.foreach(
          part -> {
            PastedText.check(part);
            return BoxedUnit.UNIT;
          });
    }
    CollectionConverters.asJava(node.children()).forEach(PlanCheck::checkResolved);
  }

  private static void checkKind(LogicalPlan node) {
    if (node instanceof ScriptTransformation) {
      throw Forbidden.raise("run a program with TRANSFORM", "Start it from a Python function.");
    }
    if ((node instanceof Command || node instanceof ParsedStatement || node instanceof Call)
        && !COMMANDS.has(node.productPrefix())
        && !(node instanceof ExternalCommandExecutor own
            && own.runner() instanceof GrantParser.Change)) {
      throw Forbidden.raise(
          "run " + node.productPrefix(),
          node.productPrefix().matches("Add(Files|Archives)Command")
              ? "Upload it from the client with spark.addArtifacts, or keep it in your home."
              : "");
    }
  }

  /** Its reader would run that code, with the reader's variables and rights. */
  private static RuntimeException sharedPython() {
    return Forbidden.raise(
        "put Python or a checkpoint into a global temporary view", "Save the rows as a table.");
  }

  private LogicalPlan checkedSet(SetCommand set) {
    if (listsAll(set)) {
      return set;
    }
    String written = set.kv().get()._1();
    String key = Strings.CS.removeStart(written, HIVE_VARIABLE);
    Option<String> value = set.kv().get()._2();
    if (value.isEmpty()) {
      confs.checkRead(key);
      return set;
    }
    String checked = user.conf(key, value.get());
    return checked.equals(value.get())
        ? set
        : new SetCommand(Option.apply(new Tuple2<>(written, Option.apply(checked))));
  }

  private static boolean listsAll(SetCommand set) {
    return set.kv().forall(pair -> pair._1().equals("-v") && pair._2().isEmpty());
  }

  private LogicalPlan visibleConfs(SetCommand set) {
    Seq<Row> rows = set.run(session);
    List<Row> visible =
        CollectionConverters.asJava(rows).stream()
            .filter(row -> !confs.isHidden(row.getString(0)))
            .toList();
    return LocalRelation.fromExternalRows(
        set.output(), CollectionConverters.asScala(visible).toSeq());
  }
}
