package dev.hearth.access.grants;

import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Lending;
import dev.hearth.access.Securables;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Principal;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.Call;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.SQLFunctionExpression;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.SQLFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.types.StructType;
import scala.Function0;
import scala.Option;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;
import scala.collection.immutable.Seq$;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Decides whose rights count while a plan is analyzed, and refuses a table before an error can name
 * its columns. {@link RightsCheck} decides what is read.
 */
final class Lookups {
  private final Rights rights;
  private final Access access;

  Lookups(Rights rights, Access access) {
    this.rights = rights;
    this.access = access;
  }

  Object loadTable(Call call) {
    Object table = call.proceed();
    Securable name = Securables.of(call.argument(0), call.argument(1));
    if (name.kind() == Securable.Kind.TABLE) {
      access.checkLookup(name);
    }
    return table;
  }

  Object inView(Call call) {
    CatalogTable view = call.argument(0);
    boolean stored = view.identifier().catalog().contains(Securable.SESSION_CATALOG);
    return stored ? lent(Securables.of(view), call::proceed) : call.proceed();
  }

  Object inFunction(Call call) {
    SQLFunction function = call.argument(0);
    if (!RightsCheck.isStored(function) || access.confinedUser().isEmpty()) {
      return call.proceed();
    }
    Function0<Object> body = call.argument(1);
    return lent(
        Securables.of(function.name()),
        () -> AnalysisContext.withAnalysisContext(asView(function), body));
  }

  /**
   * Spark resolves a function's names in its caller's session, where a temporary view could stand
   * in for a table. A view's are resolved as they were when it was written.
   */
  private static CatalogTable asView(SQLFunction function) {
    Map<String, String> properties = new HashMap<>();
    CollectionConverters.asJava(function.properties())
        .forEach((key, value) -> properties.put("view." + key, value));
    Seq<String> none = Seq$.MODULE$.<String>newBuilder().result();
    return new CatalogTable(
        new TableIdentifier(function.name().funcName()),
        CatalogTableType.VIEW(),
        CatalogStorageFormat.empty(),
        new StructType(),
        Option.empty(),
        none,
        Option.empty(),
        "",
        0,
        0,
        "",
        scala.collection.immutable.Map.from(CollectionConverters.asScala(properties)),
        Option.empty(),
        Option.empty(),
        Option.empty(),
        function.collation(),
        none,
        false,
        true,
        Map$.MODULE$.empty(),
        Option.empty(),
        Option.empty());
  }

  /** Where a view reads for the user, the scan's description would list its hidden partitions. */
  Object describeScan(Call call) {
    scala.collection.immutable.Map<String, String> facts = call.proceed();
    Option<TableIdentifier> table = call.<FileSourceScanExec>self().tableIdentifier();
    boolean hidden =
        table.isDefined()
            && access
                .confinedUser()
                .filter(
                    user -> !rights.may(user.actor(), Privilege.SELECT, Securables.of(table.get())))
                .isPresent();
    return hidden ? facts.removed("Location") : facts;
  }

  /** Spark puts a table function's arguments into its body, where they would have its rights. */
  Object callTableFunction(Call call) {
    SQLFunction function = call.argument(1);
    Seq<Expression> arguments = call.argument(2);
    if (access.confinedUser().isPresent()
        && RightsCheck.isStored(function)
        && arguments.exists(argument -> argument.exists(Lookups::needsRights))) {
      throw Forbidden.raise(
          "pass a subquery or a SQL function to " + Securables.of(function.name()),
          "Put its value into a variable or a column first.");
    }
    return call.proceed();
  }

  private static boolean needsRights(Expression part) {
    return part instanceof SubqueryExpression
        || part instanceof SQLFunctionExpression
        || part.getClass().getName().startsWith("org.apache.spark.sql.hive.");
  }

  private Object lent(Securable stored, Supplier<Object> analysis) {
    ConfinedUser user = access.confinedUser().orElse(null);
    if (user == null) {
      return analysis.get();
    }
    access.checkLookup(stored);
    List<Actor> lenders = rights.lendersOf(stored);
    // A path in the text is read from its owner's home and locations.
    Principal owner = lenders.get(0).self();
    String reader = lenders.size() == 1 && !owner.group() ? owner.name() : user.name();
    SparkContext context = SparkContext.getOrCreate();
    boolean same = lenders.equals(Lending.of(user).readers());
    // Spark remembers each lookup for the rest of the query, whoever made it.
    Runnable forgetLookups = same ? () -> {} : AnalysisContext.get().relationCache()::clear;
    Lending lending = new Lending(Lending.of(user).caller(), lenders);
    forgetLookups.run();
    context.setLocalProperty(FileGuard.PROPERTY, reader);
    try {
      return lending.during(analysis);
    } finally {
      context.setLocalProperty(FileGuard.PROPERTY, user.name());
      forgetLookups.run();
    }
  }
}
