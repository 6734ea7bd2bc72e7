package dev.hearth.access.grants;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import com.google.common.base.Splitter;
import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Lending;
import dev.hearth.access.Securables;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.access.guards.Reached;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.spark.Forbidden;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.analysis.SQLFunctionNode;
import org.apache.spark.sql.catalyst.analysis.SQLScalarFunction;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SQLFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UncacheTable;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.jdk.javaapi.OptionConverters;

/**
 * Checks one analyzed plan against the rights of this moment. It runs at each execution, before the
 * data cache is asked. Below a stored view or function the rights are its owner's, and if the
 * caller could not read all of that, it gets a {@link Barrier}.
 */
final class RightsCheck {
  private static final TreeNodeTag<Boolean> HIDES = new TreeNodeTag<>("hearth.hides");

  private final Rights rights;
  private final Access access;
  private final ConfinedUser user;
  private final List<Actor> callers;

  /** How many reads so far the caller has no right to. */
  private int lent;

  RightsCheck(Rights rights, Access access, ConfinedUser user) {
    this.rights = rights;
    this.access = access;
    this.user = user;
    this.callers = Lending.of(user).readers();
  }

  LogicalPlan checked(LogicalPlan plan) {
    LogicalPlan checked = walk(plan, callers);
    if (lent > 0) {
      if (Lending.isCalledFrom(".*\\.(inputFiles|stringWithStats)")
          || checked.exists(RightsCheck::asksForFiles)) {
        throw Forbidden.lacking(
            user.actor().self().toString(),
            "see the files or the statistics behind a view",
            "That needs SELECT on the tables that it reads.");
      }
      checked.setTagValue(HIDES, true);
    }
    return checked;
  }

  /** Whether a checked plan reads anything that its caller may not. */
  static boolean hides(LogicalPlan checked) {
    return checked.exists(node -> node.getTagValue(HIDES).isDefined());
  }

  /** The names of files hold the values of partition columns. */
  private static boolean asksForFiles(LogicalPlan node) {
    return (node.expressions()
                .exists(root -> root.exists(one -> one.nodeName().startsWith("InputFile")))
            && node.exists(Barrier.class::isInstance))
        || node.subqueries().exists(inner -> inner.exists(RightsCheck::asksForFiles));
  }

  private LogicalPlan walk(LogicalPlan node, List<Actor> readers) {
    if (node instanceof View view) {
      return view.isTempView()
          ? node.mapChildren(child -> walk(child, callers))
          : below(
              node,
              Privilege.SELECT,
              Securables.of(view.desc()),
              readers,
              () -> isCurrent(view.desc()));
    }
    if (node instanceof SQLFunctionNode call) {
      return !isStored(call.function())
          ? node.mapChildren(child -> walk(child, callers))
          : below(
              node,
              Privilege.EXECUTE,
              Securables.of(call.function().name()),
              readers,
              () -> isCurrent(call.function()));
    }
    if (node instanceof Command) {
      checkCommand(node);
    } else if (node.children().isEmpty()) {
      checkLeaf(node, readers);
    }
    return node.mapChildren(child -> walk(child, readers))
        .mapExpressions(one -> walk(one, readers));
  }

  private Expression walk(Expression expression, List<Actor> readers) {
    if (expression instanceof SQLScalarFunction call) {
      return call.mapChildren(
          body -> {
            if (!isStored(call.function())) {
              return walk(body, callers);
            }
            Securable function = Securables.of(call.function().name());
            return lending(
                Privilege.EXECUTE,
                function,
                readers,
                () -> isCurrent(call.function()),
                lenders -> walk(body, lenders));
          });
    }
    if (expression instanceof UserDefinedExpression hives
        && hives.getClass().getName().startsWith("org.apache.spark.sql.hive.")) {
      List<String> name = Splitter.on('.').splitToList(hives.name());
      if (name.size() == 3) {
        require(Privilege.EXECUTE, Securable.ofFunction(name.get(1), name.get(2)), readers);
      }
    }

    Expression walked = expression.mapChildren(child -> walk(child, readers));
    return walked instanceof SubqueryExpression subquery
        ? subquery.withNewPlan(walk(subquery.plan(), readers))
        : walked;
  }

  /**
   * What a command holds runs later, and is checked then too. This refuses it before any effect.
   */
  private void checkCommand(LogicalPlan command) {
    new CommandRights(rights, user).check(command);
    for (Object inner : asJava(command.innerChildren())) {
      if (inner instanceof LogicalPlan query
          && query.resolved()
          && !(command instanceof UncacheTable)) {
        var unused = walk(query, callers);
      }
    }
  }

  private void checkLeaf(LogicalPlan leaf, List<Actor> readers) {
    if (leaf.nodeName().startsWith("Resolved") || readsDeltasLog(leaf)) {
      return;
    }
    Optional<Securable> table = PlanTargets.ofLeaf(leaf);
    table.ifPresent(one -> require(Privilege.SELECT, one, readers));
    Optional<String> folder =
        leaf instanceof LogicalRelation read
            ? OptionConverters.toJava(
                    read.catalogTable().flatMap(one -> one.storage().locationUri()))
                .map(FileGuard::place)
            : Optional.empty();
    // A stream's batch has the files that its checkpoint names, and that can be written by hand.
    for (Securable root : PlanTargets.roots(leaf)) {
      if (folder
          .filter(own -> FileGuard.contains(own, root.name()) && !root.name().contains("/../"))
          .isEmpty()) {
        require(Privilege.SELECT, root, readers);
      }
    }
  }

  private LogicalPlan below(
      LogicalPlan node,
      Privilege privilege,
      Securable stored,
      List<Actor> readers,
      BooleanSupplier isCurrent) {
    return node.mapChildren(
        body -> {
          int before = lent;
          LogicalPlan checked =
              lending(privilege, stored, readers, isCurrent, lenders -> walk(body, lenders));
          return lent == before || checked instanceof Barrier ? checked : new Barrier(checked);
        });
  }

  private <T> T lending(
      Privilege privilege,
      Securable stored,
      List<Actor> readers,
      BooleanSupplier isCurrent,
      Function<List<Actor>, T> body) {
    require(privilege, stored, readers);
    int before = lent;
    T checked = body.apply(rights.lendersOf(stored));
    if (lent > before && !isCurrent.getAsBoolean()) {
      throw Forbidden.lacking(
          user.actor().self().toString(),
          "read through an earlier definition of " + stored,
          "Build the query, and any temporary view of it, again.");
    }
    return checked;
  }

  /** A location is read as its table is, or by READ FILES. */
  private void require(Privilege privilege, Securable securable, List<Actor> readers) {
    for (Actor reader : readers) {
      if (!may(reader, privilege, securable)) {
        throw Rights.refusal(
            reader,
            securable.kind() == Securable.Kind.LOCATION ? Privilege.READ_FILES : privilege,
            securable);
      }
    }
    if (!callers.stream().allMatch(caller -> may(caller, privilege, securable))) {
      lent++;
      if (securable.kind() == Securable.Kind.LOCATION) {
        user.opened().open(securable.name(), securable);
      }
    }
  }

  private boolean may(Actor reader, Privilege privilege, Securable securable) {
    if (securable.kind() != Securable.Kind.LOCATION) {
      return securable.isDraft() || rights.may(reader, privilege, securable);
    }
    return FileGuard.isScratch(securable.name())
        || (!reader.self().group()
            && access
                .named(reader.self().name())
                .reach(reader.admin(), securable.name())
                .filter(Reached::reads)
                .isPresent());
  }

  /** Delta reads a table's log with queries of its own, also for one who may only append. */
  private static boolean readsDeltasLog(LogicalPlan leaf) {
    return leaf instanceof LogicalRelation read
        && read.relation() instanceof HadoopFsRelation files
        && ScanCheck.isDeltasLog(files.location());
  }

  /** Temporary functions live in the catalog "system". */
  static boolean isStored(SQLFunction function) {
    return function.name().catalog().contains(Securable.SESSION_CATALOG);
  }

  private static boolean isCurrent(CatalogTable view) {
    if (!Securables.exists(Securables.of(view))) {
      return false;
    }
    CatalogTable now =
        Securables.sessionCatalog().getTable(view.database(), view.identifier().table());
    return now.viewText().equals(view.viewText())
        && now.viewCatalogAndNamespace().equals(view.viewCatalogAndNamespace());
  }

  private static boolean isCurrent(SQLFunction function) {
    Securable name = Securables.of(function.name());
    return Securables.exists(name)
        && SQLFunction.fromCatalogFunction(
                    Securables.sessionCatalog().getFunction(name.database(), name.name()),
                    SparkSession.active().sessionState().sqlParser())
                .createTimeMs()
            == function.createTimeMs();
  }
}
