package dev.hearth.access.grants;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.access.Securables;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.rights.Securable;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.PersistedView$;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedNamespace;
import org.apache.spark.sql.catalyst.analysis.ResolvedPersistentView;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.command.CreateViewCommand;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.execution.streaming.runtime.StreamingRelation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Product;
import scala.collection.immutable.Seq;

/**
 * Finds what a command works on, and what a leaf of a plan reads. Commands share no interface for
 * that, but Spark's and Delta's keep it in a field of one of a few names.
 */
public final class PlanTargets {
  /** The better first. */
  private static final List<String> FIELDS =
      List.of(
          "targetTable",
          "targetIdent",
          "catalogTable",
          "catalogTableOpt",
          "table",
          "tableDesc",
          "tableName",
          "tableIdent",
          "tableIdentifier",
          "oldName",
          "name",
          "identifier",
          "ident",
          "databaseName",
          "namespace",
          "outputPath",
          "logicalRelation",
          "target",
          "deltaTable",
          "deltaLog",
          "sourceTable",
          "relation",
          "child");

  /** These take a name for that of a temporary view, if there is one. */
  private static final Pattern ON_TEMPORARY_VIEWS =
      Pattern.compile(
          "(AlterView(As|SchemaBinding)|AlterTableRename|AnalyzeColumn|Describe\\w+|Show\\w+)Command");

  private PlanTargets() {}

  /** Empty for what has no rights, such as a temporary view or a JDBC URL. */
  public static Optional<Securable> ofCommand(LogicalPlan command) {
    if (command instanceof CreateViewCommand view && !(view.viewType() instanceof PersistedView$)) {
      return Optional.empty();
    }
    if (command instanceof SaveIntoDataSourceCommand save) {
      return ofOptions(save.options());
    }
    Map<String, Object> fields = fieldsOf(command);
    if (Boolean.TRUE.equals(fields.get("isTemp"))
        || (ON_TEMPORARY_VIEWS.matcher(command.nodeName()).matches()
            && fields.values().stream().anyMatch(PlanTargets::isTemporaryView))) {
      return Optional.empty();
    }
    for (String field : FIELDS) {
      Object value =
          fields.get(field) instanceof Option<?> option
              ? option.getOrElse(() -> null)
              : fields.get(field);
      Optional<Securable> found =
          field.equals("databaseName") && value instanceof String database
              ? Optional.of(Securable.ofDatabase(database))
              : of(value);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** Whether the command is of a kind whose target this can find. */
  static boolean canTell(LogicalPlan command) {
    return command instanceof SaveIntoDataSourceCommand
        || !Collections.disjoint(FIELDS, fieldsOf(command).keySet());
  }

  static Map<String, Object> fieldsOf(Product node) {
    Map<String, Object> fields = new HashMap<>();
    for (int index = 0; index < node.productArity(); index++) {
      fields.put(node.productElementName(index), node.productElement(index));
    }
    return fields;
  }

  static Optional<Securable> ofOptions(scala.collection.Map<String, String> options) {
    return Optional.ofNullable(new CaseInsensitiveStringMap(asJava(options)).get("path"))
        .map(Securables::ofPath);
  }

  /** For the value of any field. */
  static Optional<Securable> of(@Nullable Object value) {
    if (value instanceof TableIdentifier name) {
      return Optional.of(Securables.of(name));
    } else if (value instanceof FunctionIdentifier name) {
      return Optional.of(Securables.of(name));
    } else if (value instanceof CatalogTable table) {
      return Optional.of(Securables.of(table));
    } else if (value instanceof Path path) {
      return Optional.of(Securables.ofPath(path.toString()));
    } else if (value instanceof Option<?> option) {
      return option.isEmpty() ? Optional.empty() : of(option.get());
    } else if (value instanceof LogicalPlan plan) {
      return plan.children().isEmpty() ? ofLeaf(plan) : of(plan.children().head());
    }
    return value == null ? Optional.empty() : ofDelta(value);
  }

  static Optional<Securable> ofLeaf(LogicalPlan leaf) {
    if (leaf instanceof LogicalRelation read) {
      return of(read.catalogTable()).or(() -> roots(read).stream().findFirst());
    } else if (leaf instanceof HiveTableRelation read) {
      return of(read.tableMeta());
    } else if (leaf instanceof DataSourceV2Relation read) {
      return named(read.catalog(), read.identifier())
          .or(() -> of(read.table()))
          .or(() -> roots(read).stream().findFirst());
    } else if (leaf instanceof StreamingRelationV2 read) {
      return named(read.catalog(), read.identifier()).or(() -> of(read.v1Relation()));
    } else if (leaf instanceof StreamingRelation read) {
      return of(read.dataSource().catalogTable()).or(() -> ofOptions(read.dataSource().options()));
    } else if (leaf instanceof ResolvedTable table) {
      return Optional.of(Securables.of(table.catalog(), table.identifier()));
    } else if (leaf instanceof ResolvedPersistentView view) {
      return Optional.of(Securables.of(view.catalog(), view.identifier()));
    } else if (leaf instanceof ResolvedIdentifier name) {
      return Optional.of(name)
          .filter(one -> !one.catalog().name().equals("system"))
          .map(one -> Securables.of(one.catalog(), one.identifier()));
    } else if (leaf instanceof ResolvedNamespace database) {
      return Optional.of(Securables.databaseOf(database.catalog(), asJava(database.namespace())));
    }
    return Optional.empty();
  }

  /** The files and folders that a leaf lists. */
  static List<Securable> roots(LogicalPlan leaf) {
    Seq<Path> paths;
    if (leaf instanceof LogicalRelation read && read.relation() instanceof HadoopFsRelation files) {
      paths = files.location().rootPaths();
    } else if (leaf instanceof DataSourceV2Relation read
        && read.table() instanceof FileTable files) {
      paths = files.fileIndex().rootPaths();
    } else {
      return List.of();
    }
    return asJava(paths).stream()
        .map(path -> Securable.ofLocation(FileGuard.place(path.toUri())))
        .toList();
  }

  private static Optional<Securable> named(
      Option<? extends CatalogPlugin> catalog, Option<Identifier> name) {
    return catalog.isDefined() && name.isDefined()
        ? Optional.of(Securables.of(catalog.get(), name.get()))
        : Optional.empty();
  }

  /** Delta's tables, logs and sources of clones, whose classes may not be there. */
  private static Optional<Securable> ofDelta(Object value) {
    if (!value.getClass().getName().startsWith("org.apache.spark.sql.delta.")) {
      return Optional.empty();
    }
    return Stream.of("catalogTable", "dataPath", "path")
        .map(name -> MethodUtils.getAccessibleMethod(value.getClass(), name))
        .filter(Objects::nonNull)
        .flatMap(getter -> of(Failable.get(() -> getter.invoke(value))).stream())
        .findFirst();
  }

  private static boolean isTemporaryView(@Nullable Object value) {
    return value instanceof TableIdentifier name
        && name.catalog().isEmpty()
        && SparkSession.active().sessionState().catalog().isTempView(name);
  }
}
