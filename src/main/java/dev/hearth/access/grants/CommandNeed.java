package dev.hearth.access.grants;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * What a command needs on its target. The first match counts, by the command's name, since Delta's
 * classes may not be there. A command that nobody has classed needs its target's owner.
 */
public enum CommandNeed {
  /** It changes only the session, or is checked elsewhere, or lists what the user sees. */
  NOTHING(
      "(Cache|Uncache)Table.*|ClearCache.*|Explain.*|DescribeQuery.*|Noop.*|Refresh(Resource|Function).*"
          + "|(Create|Drop|Set)Variable|.*Cursor|Set(Catalog|Path|Namespace)?Command|SetCatalogAndNamespace"
          + "|CreateTempViewUsing|DropTempViewCommand|CreateSQLFunctionCommand|CreateDatabaseCommand"
          + "|Show(Tables|TablesExtended|Views|Namespaces|Functions|Procedures)(Command)?"
          + "|AnalyzeTablesCommand|DescribeProcedure.*|DescribeFunctionCommand|Show(Catalogs|Collations|CurrentNamespace)Command"
          + "|ResetCommand|List\\w+Command|CompoundBody|StreamingExplainCommand|ExternalCommandExecutor"
          + "|InsertIntoDataSourceDirCommand"),
  /** These show rows, or values from them. */
  READ("DescribeColumn.*|DescribeDelta.*|Show(Delta|Table)?Partition.*|DescribeTablePartition"),
  SOME_RIGHT("Describe.*|Show.*|RefreshTable.*"),
  /** Its text will read with its owner's rights, so MODIFY is not enough to replace it. */
  DEFINE("Create(Metric)?View(Command)?|CreateNamespace"),
  /** MODIFY on a table that exists, or else CREATE on its database. */
  WRITE(
      "(Create|Replace)\\w*Table\\w*|SaveAsV1TableCommand|SaveInto.*|InsertInto.*|AppendData"
          + "|.*Overwrite.*|WriteIntoDelta|CloneTableCommand|Truncate.*"
          + "|(AlterTable)?(Add|Drop|Rename|Recover)Partition.*|RepairTable.*"),
  REWRITE(
      ".*Merge.*|Update.*|Delete.*|ReplaceData|WriteDelta|DeltaInsertReplace.*|Analyze.*"
          + "|(Optimize|Vacuum|Restore|DeltaReorg)Table.*|DeltaGenerate.*|RowTracking.*"),
  MANAGE(".*");

  @SuppressWarnings("ImmutableEnumChecker") // A pattern is immutable.
  private final Pattern commands;

  CommandNeed(String commands) {
    this.commands = Pattern.compile(commands);
  }

  public static CommandNeed of(LogicalPlan command) {
    return Stream.of(values())
        .filter(need -> need.commands.matcher(command.nodeName()).matches())
        .findFirst()
        .orElseThrow();
  }
}
