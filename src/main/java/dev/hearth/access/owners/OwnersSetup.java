package dev.hearth.access.owners;

import dev.hearth.access.Access;
import dev.hearth.access.checks.CheckingCatalog;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.rights.Holdings;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.spark.hooks.inventory.AccessHooks;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogWithListener;
import scala.Option;

/** Wraps the server's catalog. Owners are kept also while nobody is confined. */
@Singleton
final class OwnersSetup implements SparkCustomizer {
  private final Access access;
  private final Rights rights;
  private final Holdings holdings;
  private final Creations creations;
  private final Sessions sessions;

  OwnersSetup(
      Access access, Rights rights, Holdings holdings, Creations creations, Sessions sessions) {
    this.access = access;
    this.rights = rights;
    this.holdings = holdings;
    this.creations = creations;
    this.sessions = sessions;
  }

  @Override
  public void customize(SparkSetup setup) {
    Map<ExternalCatalogWithListener, OwnedCatalog> catalogs = new ConcurrentHashMap<>();
    setup.hook(AccessHooks.CATALOG, call -> catalogs.computeIfAbsent(call.proceed(), this::wrap));
  }

  private OwnedCatalog wrap(ExternalCatalogWithListener sparks) {
    return new OwnedCatalog(
        new CheckingCatalog(sparks, access), access, rights, holdings, creations, this::unload);
  }

  /** Each session keeps a function that it has called, and would go on with the old definition. */
  private void unload(Securable function) {
    FunctionIdentifier name =
        new FunctionIdentifier(
            function.name(), Option.apply(function.database()), Option.apply(function.catalog()));
    for (Session session : sessions.all()) {
      var state = session.holder().session().sessionState();
      state.functionRegistry().dropFunction(name);
      state.tableFunctionRegistry().dropFunction(name);
    }
  }
}
