package dev.hearth.memory.setup;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.spark.hooks.inventory.MemoryHooks;
import dev.hearth.spark.hooks.inventory.StateHooks;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistryBase;
import org.apache.spark.sql.catalyst.catalog.GlobalTempViewManager;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.execution.CachedData;
import scala.Option;
import scala.jdk.javaapi.OptionConverters;

/** The things that a request can leave on the heap, and where Spark keeps each of them. */
enum DefinitionKind {
  // The session store keeps a second copy of these, from which a restart restores them.
  VIEW("view", 2),
  FUNCTION("function", 2),
  DATA_SOURCE("data source", 2),

  GLOBAL_VIEW("view", 1),
  CACHED_FRAME("cached frame", 1),
  CHECKPOINT("checkpoint", 1),
  STREAM("stream", 1),
  VARIABLE("variable", 1),
  SETTING("setting", 1);

  /** What an error message calls it. */
  final String noun;

  /** How many times the heap holds the bytes that the client sent. */
  final int copies;

  DefinitionKind(String noun, int copies) {
    this.noun = noun;
    this.copies = copies;
  }

  /** Whether any session can drop it, and it can outlive the session that made it. */
  boolean isServerWide() {
    return this == GLOBAL_VIEW || this == CACHED_FRAME;
  }

  /** Spark's objects of this kind. Redefining a name replaces its object with a new one. */
  List<?> existingIn(SessionHolder session) {
    SparkSession spark = session.session();
    return switch (this) {
      case VIEW -> {
        SessionCatalog catalog = spark.sessionState().catalog();
        yield present(asJava(catalog.getTempViewNames()).stream().map(catalog::getRawTempView));
      }
      case FUNCTION ->
          present(
              Stream.concat(
                  temporaryFunctions(spark.sessionState().functionRegistry()),
                  temporaryFunctions(spark.sessionState().tableFunctionRegistry())));
      case DATA_SOURCE ->
          List.copyOf(
              StateHooks.DATA_SOURCES.of(spark.sessionState().dataSourceManager()).values());
      case GLOBAL_VIEW -> {
        GlobalTempViewManager views = spark.sharedState().globalTempViewManager();
        yield present(asJava(views.listViewNames("*")).stream().map(views::get));
      }
      case CACHED_FRAME ->
          asJava(MemoryHooks.CACHED_FRAMES.of(spark.sharedState().cacheManager())).stream()
              .map(CachedData::plan)
              .toList();
      case CHECKPOINT -> List.copyOf(session.dataFrameCache().values());
      case STREAM -> List.of(spark.streams().active());
      case VARIABLE -> {
        Object variables = spark.sessionState().catalogManager().tempVariableManager();
        synchronized (variables) {
          yield List.copyOf(asJava(StateHooks.VARIABLES.of(variables)).values());
        }
      }
      // SessionMemory adds up the confs themselves.
      case SETTING -> List.of();
    };
  }

  private static Stream<Option<?>> temporaryFunctions(FunctionRegistryBase<?> registry) {
    return asJava(registry.listFunction()).stream()
        .filter(name -> name.database().contains(CatalogManager.SESSION_NAMESPACE()))
        .map(name -> registry.lookupFunction(name));
  }

  /** Another request may drop an object between the listing of its name and the lookup. */
  private static List<?> present(Stream<Option<?>> lookups) {
    return lookups.flatMap(found -> OptionConverters.toJava(found).stream()).toList();
  }
}
