package dev.hearth.tables.write;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.catalog.HearthCatalog;
import dev.hearth.catalog.TableCopy;
import dev.hearth.catalog.TableFolders;
import dev.hearth.commit.Commits;
import dev.hearth.commit.Step;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.tables.read.Definitions;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.execution.command.SaveAsV1TableCommand;
import org.apache.spark.sql.execution.datasources.CreateTable;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq$;

/**
 * Turns CREATE TABLE AS and saveAsTable into one {@link FileWrite}. Spark drops the old table, then
 * writes, and then creates the new one.
 */
final class TableCreation {
  private final Writes writes;
  private final SparkSession session;
  private final SessionCatalog catalog;

  TableCreation(Writes writes, SparkSession session) {
    this.writes = writes;
    this.session = session;
    this.catalog = session.sessionState().catalog();
  }

  /** Null under an operator's own catalog. */
  static @Nullable HearthCatalog ownCatalog() {
    return SparkSession.active().sharedState().externalCatalog().unwrapped()
            instanceof HearthCatalog own
        ? own
        : null;
  }

  /**
   * False for the modes that drop nothing, and for Delta or the like under an operator's catalog.
   */
  boolean saveAsTable(SaveAsV1TableCommand command) throws IOException {
    CatalogTable table = qualified(command.tableDesc());
    boolean files = isFiles(table);
    if (files || table.provider().contains("jdbc")) {
      WriteOptions.refuseReplaceWhere(table.storage().properties(), table.provider().get());
    }
    if (command.mode() != SaveMode.Overwrite) {
      return false;
    }
    CatalogTable old = Definitions.current(table).orElse(null);
    HearthCatalog own = ownCatalog();
    for (LogicalPlan leaf : asJava(command.query().collectLeaves())) {
      if (leaf instanceof LogicalRelation read
          && read.catalogTable().exists(one -> one.identifier().equals(table.identifier()))) {
        throw SparkErrors.rethrow(
            QueryCompilationErrors.cannotOverwriteTableThatIsBeingReadFromError(
                table.identifier()));
      }
    }
    if (files && !Writes.useSparks(session)) {
      createTable(table, command.query());
    } else if (old != null && own != null) {
      replaceThroughDraft(own, new TableCopy(table).owner(old.owner()).build(), command.query());
    } else {
      return false;
    }
    return true;
  }

  /** False for a format that writes in its own way. */
  boolean create(CreateDataSourceTableAsSelectCommand command) {
    CatalogTable table = qualified(command.table());
    if (!isFiles(table) || Writes.useSparks(session)) {
      return false;
    }
    // For an append to a table that exists, the analyzer has put that table's definition here.
    boolean exists = !table.schema().isEmpty();
    URI location =
        exists || !table.tableType().equals(CatalogTableType.MANAGED())
            ? table.location()
            : catalog.defaultTablePath(table.identifier());
    InsertIntoHadoopFsRelationCommand insert =
        (InsertIntoHadoopFsRelationCommand)
            source(table, location).planForWriting(command.mode(), command.query());
    QueryExecution.runCommand(
        session,
        new InsertIntoHadoopFsRelationCommand(
            insert.outputPath(),
            insert.staticPartitions(),
            false,
            insert.partitionColumns(),
            insert.bucketSpec(),
            insert.fileFormat(),
            insert.options(),
            insert.query(),
            insert.mode(),
            Option.apply(exists ? table : NewTable.planned(withColumns(table, location, command))),
            Option.empty(),
            insert.outputColumnNames()),
        "file source write",
        true,
        CommandExecutionMode.SKIP(),
        Option.empty(),
        Option.empty());
    return true;
  }

  /** Creates the table, or replaces the one of that name. */
  void createTable(CatalogTable table, LogicalPlan query) {
    LogicalPlan create = new CreateTable(table, SaveMode.Overwrite, Option.apply(query));
    session.sessionState().executePlan(create, CommandExecutionMode.ALL()).assertCommandExecuted();
  }

  boolean isFiles(CatalogTable table) {
    return DDLUtils.isDatasourceTable(table)
        && FileFormat.class.isAssignableFrom(source(table, null).providingClass());
  }

  /** For a format that writes in its own way, as Delta does over a Parquet table. */
  private void replaceThroughDraft(HearthCatalog own, CatalogTable table, LogicalPlan query)
      throws IOException {
    String name = HearthCatalog.draftName();
    CatalogTable draft = new TableCopy(table).named(name).build();
    try (Commits.Cleanup unused =
        writes.commits.cleanUpAfterwards(
            TableFolders.places(draft, List.of()),
            writes.commits.folders(),
            new Step.DropTable(table.database(), name),
            Step.Delete.of(new Path(catalog.defaultTablePath(draft.identifier()))))) {
      createTable(draft, query);
      own.replaceTable(table.database(), name, table.identifier().table());
    }
    session
        .sharedState()
        .cacheManager()
        .uncacheTableOrView(session, table.identifier().nameParts(), true, false);
  }

  private CatalogTable withColumns(
      CatalogTable table, URI location, CreateDataSourceTableAsSelectCommand command) {
    HearthCatalog.requireValidName(table.identifier().table());
    SQLConf conf = session.sessionState().conf();
    StructType columns =
        org.apache.spark.sql.catalyst.util.package$.MODULE$.removeInternalMetadata(
            command.query().schema().asNullable());
    return new TableCopy(table)
        .location(location)
        .schema(CharVarcharUtils.getRawSchema(columns, conf))
        .tracksPartitions(
            !table.partitionColumnNames().isEmpty() && conf.manageFilesourcePartitions())
        .build();
  }

  private DataSource source(CatalogTable table, @Nullable URI location) {
    Map<String, String> options = table.storage().properties();
    return new DataSource(
        session,
        table.provider().get(),
        Seq$.MODULE$.<String>newBuilder().result(),
        Option.empty(),
        table.partitionColumnNames(),
        table.bucketSpec(),
        location == null ? options : options.updated("path", CatalogUtils.URIToString(location)),
        Option.empty(),
        Option.empty());
  }

  private CatalogTable qualified(CatalogTable table) {
    return new TableCopy(table).named(catalog.qualifyIdentifier(table.identifier())).build();
  }
}
