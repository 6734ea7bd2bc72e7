package dev.hearth.catalog.writes;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.analysis.PersistedView$;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.execution.command.CreateViewCommand;

/** What a command does, and to which table or path. */
record Write(String action, String target) {
  /**
   * By the command's name, because Delta's and other plugins' classes are unknown here. The first
   * match counts.
   */
  private static final List<Map.Entry<String, Pattern>> ACTIONS =
      List.of(
          action("DropPartitions", "(AlterTable)?DropPartition.*"),
          action("DropTable", "DropTable.*"),
          action("DropView", "DropView.*"),
          action("DropDatabase", "Drop(Database|Namespace).*"),
          action("Truncate", "Truncate.*"),
          action("Rename", "(RenameTable|AlterTableRename)(Command)?"),
          action("Merge", "((Delta)?MergeInto|InsertOnlyMerge).*"),
          action("Update", "(Delta)?Update(Table|Command).*"),
          action("Delete", "(Delta)?Delete.*"),
          action(
              "Write",
              ".*(AsSelect|InsertInto|DeltaInsert|Overwrite|Clone|ConvertTo|Generate).*"
                  + "|(Append|Replace|Load)Data.*|Save(Into|As).*|Write(Delta|IntoDelta).*"),
          action("CreateTable", "(Create|Replace)(DataSource|Delta)?Table.*"),
          action("CreateView", "Create(Metric)?View.*"),
          action("CreateDatabase", "Create(Database|Namespace).*"),
          action("Alter", "Alter.*|(Add|Rename|Recover)Partitions|RepairTable.*"),
          action("Vacuum", "Vacuum.*"),
          action("Optimize", "(Optimize|DeltaReorg)Table.*"),
          action("Restore", "RestoreTable.*"));

  private static Map.Entry<String, Pattern> action(String name, String commands) {
    return Map.entry(name, Pattern.compile(commands));
  }

  /** Empty for a command that changes only its session. One statement can hold several inserts. */
  static List<Write> in(LogicalPlan plan) {
    if (plan instanceof Union || plan instanceof WithCTE || plan instanceof UnresolvedWith) {
      return asJava(plan.children()).stream().flatMap(child -> in(child).stream()).toList();
    }
    if (plan instanceof CreateViewCommand view && !view.viewType().equals(PersistedView$.MODULE$)) {
      return List.of();
    }
    return actionOf(plan)
        .flatMap(action -> Targets.ofCommand(plan).map(target -> new Write(action, target)))
        .stream()
        .toList();
  }

  private static Optional<String> actionOf(LogicalPlan plan) {
    String name = plan.nodeName();
    return ACTIONS.stream()
        .filter(action -> action.getValue().matcher(name).matches())
        .map(Map.Entry::getKey)
        .findFirst()
        .or(() -> Optional.ofNullable(plan instanceof AlterTableCommand ? "Alter" : null));
  }
}
