package dev.hearth.catalog.writes;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedNamespace;
import org.apache.spark.sql.catalyst.analysis.ResolvedPersistentView;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.ResolvedTempView;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.command.AlterTableRenameCommand;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Product;
import scala.collection.Seq;

/**
 * Names what a command writes. Commands share no interface for that, but they are case classes, and
 * Spark's and Delta's keep it in a field of one of a few names. No other field or option is read:
 * they hold queries, URLs and passwords.
 */
final class Targets {
  /** The better first. */
  private static final List<String> FIELDS =
      List.of(
          "targetTable",
          "targetIdent",
          "catalogTable",
          "table",
          "tableDesc",
          "tableName",
          "tableIdentifier",
          "name",
          "ident",
          "databaseName",
          "namespace",
          "multipartIdentifier",
          "nameParts",
          "outputPath",
          "logicalRelation",
          "target",
          "storage",
          "sourceTable",
          "child");

  private static final Set<String> KEEP_NOTHING =
      Set.of("noop-table", "console", "MemorySink", "ForeachSink", "ForeachBatchSink");

  private Targets() {}

  /** Empty if nothing lasting is written, as for a temporary view. */
  static Optional<String> ofCommand(LogicalPlan command) {
    if (command instanceof SaveIntoDataSourceCommand save) {
      Object source = save.dataSource();
      String format =
          source instanceof DataSourceRegister named
              ? named.shortName()
              : source.getClass().getName();
      return ofSource(format, asJava(save.options()));
    }
    if (command instanceof AlterTableRenameCommand rename) {
      return Optional.of(describe(rename.oldName()) + " to " + describe(rename.newName()));
    }
    return Optional.ofNullable(inFields(command));
  }

  /** A data source that is addressed by its options. */
  static Optional<String> ofSource(String format, Map<String, String> options) {
    if (KEEP_NOTHING.contains(format)) {
      return Optional.empty();
    }
    CaseInsensitiveStringMap anyCase = new CaseInsensitiveStringMap(options);
    return Optional.ofNullable(anyCase.get("path"))
        .or(
            () ->
                Stream.of("dbtable", "table", "topic")
                    .filter(anyCase::containsKey)
                    .map(key -> format + " " + anyCase.get(key))
                    .findFirst())
        .or(() -> Optional.of(format));
  }

  private static @Nullable String inFields(Product node) {
    Map<String, Object> fields = new HashMap<>();
    for (int index = 0; index < node.productArity(); index++) {
      fields.put(node.productElementName(index), node.productElement(index));
    }
    return FIELDS.stream()
        .map(name -> describe(fields.get(name)))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  static @Nullable String describe(@Nullable Object value) {
    if (value instanceof Option<?> option) {
      return option.isEmpty() ? null : describe(option.get());
    } else if (value instanceof String || value instanceof Path) {
      return value.toString();
    } else if (value instanceof Seq<?> parts) {
      return parts.mkString(".");
    } else if (value instanceof TableIdentifier name) {
      return SparkSession.active()
          .sessionState()
          .catalog()
          .qualifyIdentifier(name)
          .unquotedString();
    } else if (value instanceof CatalogTable table) {
      return describe(table.identifier());
    } else if (value instanceof CatalogStorageFormat storage) {
      return describe(storage.locationUri().map(Path::new));
    } else if (value instanceof Table table) {
      return table.name();
    }
    return value instanceof LogicalPlan plan ? inPlan(plan) : null;
  }

  private static @Nullable String inPlan(LogicalPlan plan) {
    if (plan instanceof ResolvedTempView) {
      return null;
    } else if (plan instanceof ResolvedIdentifier named) {
      return qualified(named.catalog(), named.identifier());
    } else if (plan instanceof ResolvedTable table) {
      return qualified(table.catalog(), table.identifier());
    } else if (plan instanceof ResolvedPersistentView view) {
      return qualified(view.catalog(), view.identifier());
    } else if (plan instanceof ResolvedNamespace database) {
      return database.catalog().name() + "." + describe(database.namespace());
    } else if (plan instanceof DataSourceV2Relation relation) {
      return relation.identifier().isDefined()
          ? relation.name()
          : ofSource(relation.table().name(), relation.options()).orElse(null);
    } else if (plan instanceof LogicalRelation relation && relation.catalogTable().isEmpty()) {
      return relation.relation() instanceof HadoopFsRelation files
          ? files.location().rootPaths().mkString(", ")
          : relation.relation().getClass().getSimpleName();
    }
    return plan.children().isEmpty() ? inFields(plan) : inPlan(plan.children().head());
  }

  static String qualified(CatalogPlugin catalog, Object name) {
    return catalog.name() + "." + name;
  }
}
