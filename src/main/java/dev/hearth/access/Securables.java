package dev.hearth.access;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.access.guards.FileGuard;
import dev.hearth.rights.Securable;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.util.AttributeNameParser$;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.ViewCatalog;

/** Translates between Spark's names and {@link Securable}s. */
public final class Securables {
  private Securables() {}

  public static Securable of(CatalogTable table) {
    return of(table.identifier());
  }

  public static Securable of(TableIdentifier name) {
    String database =
        name.database().getOrElse(() -> session().sessionState().catalog().getCurrentDatabase());
    return tableOrPath(Securable.SESSION_CATALOG, database, name.table());
  }

  public static Securable of(FunctionIdentifier name) {
    String database =
        name.database().getOrElse(() -> session().sessionState().catalog().getCurrentDatabase());
    return Securable.ofFunction(database, name.funcName());
  }

  public static Securable of(CatalogPlugin catalog, Identifier name) {
    return tableOrPath(
        catalog.name(), databaseOf(catalog, List.of(name.namespace())).database(), name.name());
  }

  /** Each level of nested namespaces is a database of its own. */
  public static Securable databaseOf(CatalogPlugin catalog, List<String> namespace) {
    String name =
        namespace.stream().map(QuotingUtils::quoteIfNeeded).collect(Collectors.joining("."));
    return new Securable(Securable.Kind.DATABASE, catalog.name(), name, "");
  }

  public static Securable ofPath(String path) {
    return Securable.ofLocation(FileGuard.place(new org.apache.hadoop.fs.Path(path).toUri()));
  }

  /** Whether a catalog has this database, table or function. It asks for no right. */
  public static boolean exists(Securable one) {
    if (one.isInSessionCatalog()) {
      ExternalCatalog catalog = sessionCatalog();
      return catalog.databaseExists(one.database())
          && switch (one.kind()) {
            case TABLE -> catalog.tableExists(one.database(), one.name());
            case FUNCTION -> catalog.functionExists(one.database(), one.name());
            default -> true;
          };
    }
    CatalogPlugin catalog = session().sessionState().catalogManager().catalog(one.catalog());
    String[] namespace =
        one.database().isEmpty()
            ? new String[0]
            : asJava(AttributeNameParser$.MODULE$.parseAttributeName(one.database()))
                .toArray(String[]::new);
    Identifier name = Identifier.of(namespace, one.name());
    return one.kind() == Securable.Kind.DATABASE
        ? !(catalog instanceof SupportsNamespaces databases) || databases.namespaceExists(namespace)
        : (catalog instanceof TableCatalog tables && tables.tableExists(name))
            || (catalog instanceof ViewCatalog views && views.viewExists(name));
  }

  /** The server's catalog, below every check. */
  public static ExternalCatalog sessionCatalog() {
    return session().sharedState().externalCatalog().unwrapped();
  }

  /** Spark and Delta spell a path as a table, such as delta.`/data`. */
  private static Securable tableOrPath(String catalog, String database, String name) {
    return (catalog.equalsIgnoreCase(Securable.SESSION_CATALOG)
                || database.equalsIgnoreCase("delta"))
            && name.contains("/")
        ? ofPath(name)
        : new Securable(Securable.Kind.TABLE, catalog, database, name);
  }

  /** The classic class would answer with none on a task's thread. */
  private static org.apache.spark.sql.classic.SparkSession session() {
    return (org.apache.spark.sql.classic.SparkSession) org.apache.spark.sql.SparkSession.active();
  }
}
