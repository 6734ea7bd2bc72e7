package dev.hearth.durable.parts;

import dev.hearth.common.SessionOwned;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistryBase;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.internal.SessionState;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/**
 * Identifies a temporary function: its name, and whether it is in Spark's scalar or table function
 * registry.
 */
public record FunctionSlot(String name, boolean table) implements SessionOwned {
  private static final Option<String> DATABASE = Option.apply(CatalogManager.SESSION_NAMESPACE());
  private static final Option<String> CATALOG = Option.apply(CatalogManager.SYSTEM_CATALOG_NAME());
  private static final String SCALAR = "scalar/";
  private static final String TABLE = "table/";

  /** What a registry holds for a function. */
  public record Registration(ExpressionInfo info, Function1<Seq<Expression>, Object> builder) {}

  /**
   * A function builder that carries its definition, so that clones inherit the definition and it
   * counts towards the session's memory.
   */
  static final class Defined implements Function1<Seq<Expression>, Object>, SessionOwned {
    final FunctionDefinition definition;
    private final Function1<Seq<Expression>, Object> builder;

    Defined(FunctionDefinition definition, Function1<Seq<Expression>, Object> builder) {
      this.definition = definition;
      this.builder = builder;
    }

    @Override
    public Object apply(Seq<Expression> arguments) {
      return builder.apply(arguments);
    }
  }

  public static Map<FunctionSlot, Registration> allIn(SparkSession spark) {
    Map<FunctionSlot, Registration> all = new HashMap<>();
    for (boolean table : new boolean[] {false, true}) {
      for (FunctionIdentifier function :
          CollectionConverters.asJava(registry(spark, table).listFunction())) {
        if (function.database().equals(DATABASE) && function.catalog().equals(CATALOG)) {
          FunctionSlot slot = new FunctionSlot(function.funcName(), table);
          slot.registration(spark).ifPresent(registration -> all.put(slot, registration));
        }
      }
    }
    return all;
  }

  static FunctionSlot parse(String key) {
    return new FunctionSlot(key.substring(key.indexOf('/') + 1), key.startsWith(TABLE));
  }

  String key() {
    return (table ? TABLE : SCALAR) + name;
  }

  /** Replaces the function, or drops it if the registration is null. */
  public void replace(SparkSession spark, @Nullable Registration registration) {
    FunctionRegistryBase<Object> registry = registry(spark, table);
    synchronized (registry) {
      // Spark would log a warning for a function that is replaced.
      registry.dropFunction(identifier());
      if (registration != null) {
        registry.registerFunction(identifier(), registration.info(), registration.builder());
      }
    }
  }

  /** Attaches a definition to the function that is registered here now. */
  void define(SparkSession spark, FunctionDefinition definition) {
    synchronized (registry(spark, table)) {
      registration(spark)
          .map(one -> new Registration(one.info(), new Defined(definition, one.builder())))
          .ifPresent(defined -> replace(spark, defined));
    }
  }

  private Optional<Registration> registration(SparkSession spark) {
    return OptionConverters.toJava(registry(spark, table).lookupFunctionEntry(identifier()))
        .map(entry -> new Registration(entry._1(), entry._2()));
  }

  private FunctionIdentifier identifier() {
    return new FunctionIdentifier(name, DATABASE, CATALOG);
  }

  @SuppressWarnings("unchecked") // A builder only returns to the registry it came from.
  private static FunctionRegistryBase<Object> registry(SparkSession spark, boolean table) {
    SessionState state = spark.sessionState();
    FunctionRegistryBase<?> registry =
        table ? state.tableFunctionRegistry() : state.functionRegistry();
    return (FunctionRegistryBase<Object>) registry;
  }
}
