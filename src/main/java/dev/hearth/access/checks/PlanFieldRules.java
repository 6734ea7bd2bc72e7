package dev.hearth.access.checks;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Formats;
import dev.hearth.access.HomePaths;
import dev.hearth.access.Options;
import dev.hearth.rights.Securable;
import dev.hearth.spark.Forbidden;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.lang3.Strings;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedPartitionSpec;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableValuedFunction;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OptionList;
import org.apache.spark.sql.catalyst.plans.logical.SerdeInfo;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedTableSpec;
import org.apache.spark.sql.execution.datasources.CreateTempViewUsing;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * The fields of parsed statements that name a place, a format, an option or a property. Nodes are
 * known by their names, because Delta's classes may not be there.
 */
final class PlanFieldRules {
  private static final Pattern WORD = Pattern.compile("\\w+");

  private final SparkSession session;
  private final ConfinedUser user;
  private final Formats formats;
  private final Options options;

  PlanFieldRules(SparkSession session, ConfinedUser user, Formats formats, Options options) {
    this.session = session;
    this.user = user;
    this.formats = formats;
    this.options = options;
  }

  /** The value to use for a field of a node. */
  @Nullable Object checked(LogicalPlan node, String field, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    if (value instanceof UnresolvedTableSpec spec) {
      return table(spec);
    }
    return switch (node.productPrefix() + "." + field) {
      case "UnresolvedRelation.multipartIdentifier" -> name(value, true);
      case "UnresolvedTable.multipartIdentifier",
          "UnresolvedTableOrView.multipartIdentifier",
          "UnresolvedIdentifier.nameParts",
          "ConvertToDeltaCommand.tableIdentifier" ->
          name(value, false);
      case "SetTableLocation.location", "SetNamespaceLocation.location" ->
          user.path((String) value);
      case "RefreshResource.path",
          "UnresolvedPathBasedTable.path",
          "UnresolvedPathBasedDeltaTable.path",
          "UnresolvedPathBasedDeltaTableRelation.path" ->
          user.pathToRead((String) value);
      case "CreateTableLike.location",
          "CloneTableStatement.targetLocation",
          "ConvertToDeltaCommand.deltaPath" ->
          path((Option<?>) value);
      case "CreateNamespace.properties",
          "SetNamespaceProperties.properties",
          "CreateTableLike.properties",
          "SetTableProperties.properties",
          "CreateView.properties",
          "CreateMetricView.properties",
          "SetViewProperties.properties",
          "CloneTableStatement.tablePropertyOverrides" ->
          changing(value, (key, text) -> options.property(user, "", key, text));
      case "CreateTableLike.provider", "InsertIntoDir.provider" -> format((Option<?>) value);
      case "CreateTableLike.serdeInfo" -> serde((Option<?>) value);
      case "CreateTempViewUsing.provider" -> format(Option.apply(value)).get();
      case "CreateTempViewUsing.options" -> {
        String format = ((CreateTempViewUsing) node).provider();
        yield changing(
            value,
            (key, text) ->
                Options.namesSource(key)
                    ? user.pathToRead(text)
                    : options.option(user, format, key, text));
      }
      case "UnresolvedRelation.options" -> readOptions((CaseInsensitiveStringMap) value);
      case "InsertIntoDir.storage" -> folder((CatalogStorageFormat) value);
      case "AddPartitions.parts" -> ((Seq<?>) value).map(this::partition);
      case "UnresolvedTableValuedFunction.functionArgs" ->
          arguments((UnresolvedTableValuedFunction) node);
      default -> value;
    };
  }

  /**
   * A name can be a path, as in parquet.`/data`.
   *
   * @param isRead whether Spark reads a file of that name if there is no such table
   */
  @SuppressWarnings("unchecked") // The parts of a name are strings.
  Object name(Object name, boolean isRead) {
    if (name instanceof TableIdentifier table) {
      String last = lastPart(asJava(table.nameParts()), isRead);
      return new TableIdentifier(last, table.database(), table.catalog());
    }
    List<String> parts = new ArrayList<>(asJava((Seq<String>) name));
    if (!parts.isEmpty()) {
      parts.set(parts.size() - 1, lastPart(parts, isRead));
    }
    return asScala(parts).toSeq();
  }

  private String lastPart(List<String> parts, boolean isRead) {
    String last = parts.get(parts.size() - 1);
    if (Strings.CI.startsWith(last, Securable.DRAFT)) {
      throw Forbidden.raise("use a name that begins with " + Securable.DRAFT, "");
    }
    boolean isWord = WORD.matcher(last).matches();
    if (parts.size() == 2 && (isRead || !isWord) && formats.isInJvm(parts.get(0))) {
      if (!isWord || !isNamespace(parts.get(0))) {
        var unused = formats.check(parts.get(0));
        return user.pathToRead(last);
      }
    }
    // A pipeline joins the name of a flow to the path of its checkpoints.
    return HomePaths.leavesItsFolder(last) ? user.path(last) : last;
  }

  private boolean isNamespace(String name) {
    return session.sessionState().catalog().databaseExists(name)
        || session.sessionState().catalogManager().isCatalogRegistered(name);
  }

  private UnresolvedTableSpec table(UnresolvedTableSpec spec) {
    String format = format(spec.provider()).isEmpty() ? "" : spec.provider().get();
    List<Tuple2<String, Expression>> given = new ArrayList<>();
    for (Tuple2<String, Expression> option : asJava(spec.optionExpression().options())) {
      String text = constant(option._2(), "the option " + Forbidden.quote(option._1()));
      String checked = options.option(user, format, option._1(), text);
      given.add(
          checked.equals(text) ? option : new Tuple2<>(option._1(), Literal.fromObject(checked)));
    }
    var unused = serde(spec.serde());
    return new UnresolvedTableSpec(
        changing(spec.properties(), (key, text) -> options.property(user, format, key, text)),
        spec.provider(),
        new OptionList(asScala(given).toSeq()),
        path(spec.location()),
        spec.comment(),
        spec.collation(),
        spec.serde(),
        spec.external(),
        spec.constraints());
  }

  /** A folder in one of Hive's formats names its classes, even if the statement does not. */
  private CatalogStorageFormat folder(CatalogStorageFormat storage) {
    if (storage.serde().isDefined()) {
      throw Forbidden.raise("write a folder in one of Hive's formats", "Name one with USING.");
    }
    return storage.copy(
        storage
            .locationUri()
            .map(uri -> CatalogUtils.stringToURI(user.path(CatalogUtils.URIToString(uri)))),
        storage.inputFormat(),
        storage.outputFormat(),
        storage.serde(),
        storage.compressed(),
        changing(storage.properties(), (key, text) -> options.option(user, "", key, text)),
        storage.serdeName());
  }

  private Object partition(Object part) {
    return part instanceof UnresolvedPartitionSpec spec
        ? new UnresolvedPartitionSpec(spec.spec(), path(spec.location()))
        : part;
  }

  private Seq<Expression> arguments(UnresolvedTableValuedFunction function) {
    List<Expression> arguments = new ArrayList<>(asJava(function.functionArgs()));
    if (function.name().last().equalsIgnoreCase("table_changes_by_path") && !arguments.isEmpty()) {
      arguments.set(0, Literal.fromObject(user.pathToRead(constant(arguments.get(0), "a path"))));
    }
    return asScala(arguments).toSeq();
  }

  private CaseInsensitiveStringMap readOptions(CaseInsensitiveStringMap given) {
    if (given.containsKey("cleanSource")) {
      throw Forbidden.raise("have a stream delete the files of a table", "");
    }
    Map<String, String> checked = new HashMap<>(given.asCaseSensitiveMap());
    checked.replaceAll((key, text) -> options.option(user, "", key, String.valueOf(text)));
    return checked.equals(given.asCaseSensitiveMap())
        ? given
        : new CaseInsensitiveStringMap(checked);
  }

  private Option<String> path(Option<?> location) {
    return location.map(text -> user.path((String) text));
  }

  private Option<?> format(Option<?> provider) {
    provider.foreach(name -> formats.check((String) name));
    return provider;
  }

  private static Option<?> serde(Option<?> serde) {
    if (serde.isDefined()
        && serde.get() instanceof SerdeInfo info
        && (info.serde().isDefined() || info.formatClasses().isDefined())) {
      throw Forbidden.raise("name the classes of a table's format", "Name the format with USING.");
    }
    return serde;
  }

  private static String constant(@Nullable Expression expression, String what) {
    if (expression instanceof Literal literal) {
      return String.valueOf(literal.value());
    }
    throw Forbidden.raise("compute " + what, "Write its value.");
  }

  @SuppressWarnings("unchecked") // Options and properties are maps of strings.
  private static scala.collection.immutable.Map<String, String> changing(
      Object map, BinaryOperator<String> change) {
    var all = (scala.collection.immutable.Map<String, String>) map;
    for (Map.Entry<String, String> entry : asJava(all).entrySet()) {
      String checked = change.apply(entry.getKey(), String.valueOf(entry.getValue()));
      if (!checked.equals(String.valueOf(entry.getValue()))) {
        all = all.updated(entry.getKey(), checked);
      }
    }
    return all;
  }
}
