package dev.hearth.access.grants;

import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Securables;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.spark.Forbidden;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.analysis.ResolvedPartitionSpec;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AddPartitions;
import org.apache.spark.sql.catalyst.plans.logical.CreateNamespace;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RenameTable;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.command.AlterTableAddPartitionCommand;
import org.apache.spark.sql.execution.command.SaveAsV1TableCommand;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/** Refuses a command whose user lacks what {@link CommandNeed} asks for. */
public final class CommandRights {
  private final Rights rights;
  private final ConfinedUser user;
  private final Actor actor;

  CommandRights(Rights rights, ConfinedUser user) {
    this.rights = rights;
    this.user = user;
    this.actor = user.actor();
  }

  void check(LogicalPlan command) {
    CommandNeed need = CommandNeed.of(command);
    if (need == CommandNeed.NOTHING) {
      return;
    }
    if (!PlanTargets.canTell(command)) {
      throw Forbidden.raise("run " + command.nodeName() + ", whose target is not known", "");
    }
    Securable target = PlanTargets.ofCommand(command).orElse(null);
    if (target == null || target.isDraft()) {
      return;
    }
    if (target.kind() == Securable.Kind.LOCATION) {
      if (need == CommandNeed.READ || need == CommandNeed.SOME_RIGHT) {
        user.requireRead(target);
      } else {
        user.requireWrite(target);
      }
    } else {
      checkNamed(command, need, target);
    }
    if (command.nodeName().equals("CloneTableCommand")) {
      PlanTargets.of(PlanTargets.fieldsOf(command).get("sourceTable")).ifPresent(user::requireRead);
    }
  }

  private void checkNamed(LogicalPlan command, CommandNeed need, Securable target) {
    switch (need) {
      case READ -> rights.require(actor, Privilege.SELECT, target);
      case SOME_RIGHT -> rights.requireSome(actor, target);
      case WRITE -> {
        if (doesNothingIfItExists(command) && Securables.exists(target)) {
          rights.requireSome(actor, target);
          return;
        }
        user.requireWrite(target);
        if (movesTable(command, target)) {
          rights.requireManager(actor, "give another location to", target);
        }
      }
      case REWRITE -> {
        rights.require(actor, Privilege.MODIFY, target);
        rights.require(actor, Privilege.SELECT, target);
      }
      case DEFINE -> {
        if (Securables.exists(target) || target.parent().isEmpty()) {
          checkRedefinition(command, target);
        } else {
          rights.require(actor, Privilege.CREATE, target.parent().get());
        }
      }
      default -> {
        // So that DROP IF EXISTS does nothing, as it should.
        if (!rights.manages(actor, target) && Securables.exists(target)) {
          rights.requireManager(
              actor, command.nodeName().startsWith("Drop") ? "drop or alter" : "alter", target);
        }
        renamed(command)
            .filter(to -> !to.parent().equals(target.parent()))
            .flatMap(Securable::parent)
            .ifPresent(database -> rights.require(actor, Privilege.CREATE, database));
      }
    }
  }

  /** The new name, for a rename in one of the operator's catalogs. */
  public static Optional<Securable> renamed(LogicalPlan command) {
    if (!(command instanceof RenameTable rename && rename.child() instanceof ResolvedTable table)) {
      return Optional.empty();
    }
    List<String> parts = CollectionConverters.asJava(rename.newName());
    String[] namespace =
        parts.size() == 1
            ? table.identifier().namespace()
            : parts.subList(0, parts.size() - 1).toArray(String[]::new);
    return Optional.of(
        Securables.of(table.catalog(), Identifier.of(namespace, parts.get(parts.size() - 1))));
  }

  /** Anybody may create a database in the server's catalog, and only an admin in another. */
  private void checkRedefinition(LogicalPlan command, Securable target) {
    if (command instanceof CreateNamespace) {
      if (!target.isInSessionCatalog() && !Securables.exists(target)) {
        rights.requireManager(actor, "create", target);
      }
    } else if (Boolean.TRUE.equals(PlanTargets.fieldsOf(command).get("replace"))) {
      rights.requireManager(actor, "replace", target);
    }
  }

  private static boolean doesNothingIfItExists(LogicalPlan command) {
    Map<String, Object> fields = PlanTargets.fieldsOf(command);
    return command.nodeName().startsWith("Create")
        && (Boolean.TRUE.equals(fields.get("ignoreIfExists"))
            || SaveMode.Ignore.equals(fields.get("mode")));
  }

  /**
   * A writer who moved a table or a partition into a home would go on reading it after a revoke.
   */
  private static boolean movesTable(LogicalPlan command, Securable target) {
    if (command instanceof AlterTableAddPartitionCommand add) {
      return add.partitionSpecsAndLocs().exists(part -> part._2().isDefined());
    }
    if (command instanceof AddPartitions add) {
      return add.parts()
          .exists(
              part -> part instanceof ResolvedPartitionSpec spec && spec.location().isDefined());
    }
    Optional<String> location = Optional.empty();
    if (command instanceof SaveAsV1TableCommand save) {
      location =
          OptionConverters.toJava(save.tableDesc().storage().locationUri()).map(FileGuard::place);
    } else if (PlanTargets.fieldsOf(command).get("tableSpec") instanceof TableSpec spec) {
      location =
          OptionConverters.toJava(spec.location()).map(path -> Securables.ofPath(path).name());
    }
    if (location.isEmpty() || !Securables.exists(target)) {
      return false;
    }
    return !target.isInSessionCatalog()
        || !location.equals(
            OptionConverters.toJava(
                    Securables.sessionCatalog()
                        .getTable(target.database(), target.name())
                        .storage()
                        .locationUri())
                .map(FileGuard::place));
  }
}
