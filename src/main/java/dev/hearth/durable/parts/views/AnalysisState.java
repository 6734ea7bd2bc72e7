package dev.hearth.durable.parts.views;

import com.google.common.collect.Maps;
import dev.hearth.access.ConfinedUser;
import dev.hearth.common.SessionOwned;
import dev.hearth.durable.parts.FunctionDefinition;
import dev.hearth.durable.parts.FunctionSlot;
import dev.hearth.durable.parts.Namespace;
import dev.hearth.durable.parts.PythonSource;
import dev.hearth.durable.parts.SqlVariable;
import dev.hearth.variables.Variables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** The session state that a view's analysis may have depended on, as of the view's creation. */
record AnalysisState(
    Map<String, String> confs,
    Namespace namespace,
    List<SqlVariable> variables,
    List<FunctionDefinition> functions,
    List<PythonSource> sources)
    implements SessionOwned {

  /**
   * Captures the SQL confs, the namespace, and each other conf, SQL variable, function and data
   * source whose name occurs in the text.
   *
   * @param text in lower case
   */
  static AnalysisState of(SparkSession spark, String text) {
    StringBuilder all = new StringBuilder(text);
    List<FunctionDefinition> functions = functionsIn(all, spark);
    Predicate<String> named = name -> all.indexOf(name.toLowerCase(Locale.ROOT)) >= 0;
    return new AnalysisState(
        confs(spark, named),
        Namespace.of(spark),
        SqlVariable.allIn(spark).entrySet().stream()
            .filter(entry -> named.test(entry.getKey()))
            .map(entry -> SqlVariable.of(entry.getKey(), entry.getValue()))
            .toList(),
        functions,
        PythonSource.allIn(spark).entrySet().stream()
            .filter(entry -> named.test(entry.getKey()))
            .map(entry -> PythonSource.of(entry.getKey(), entry.getValue()))
            .toList());
  }

  /** Installs this state into an emptied clone of the session. */
  void install(SparkConnectPlanner planner) {
    SparkSession spark = planner.session();
    Map<String, String> settings = spark.sessionState().conf().settings();
    // The view may be from before its session was confined.
    Optional<ConfinedUser> confined = ConfinedUser.of(spark);
    BiPredicate<String, @Nullable String> allowed =
        (key, value) -> confined.isEmpty() || confined.get().maySet(key, value);
    settings.keySet().removeIf(key -> shapesPlans(key) && allowed.test(key, null));
    settings.putAll(
        Maps.filterEntries(confs, conf -> allowed.test(conf.getKey(), conf.getValue())));
    namespace.install(spark);
    variables.forEach(variable -> variable.install(spark));
    functions.forEach(function -> function.install(planner));
    sources.forEach(source -> source.install(planner));
  }

  /**
   * The functions that the text names. A SQL function's body is appended to the text, because it
   * may name further functions and variables.
   */
  private static List<FunctionDefinition> functionsIn(StringBuilder text, SparkSession spark) {
    Map<FunctionSlot, FunctionSlot.Registration> others = FunctionSlot.allIn(spark);
    List<FunctionDefinition> named = new ArrayList<>();
    for (int searched = 0; searched < text.length(); ) {
      int from = searched;
      searched = text.length();
      for (FunctionSlot slot : List.copyOf(others.keySet())) {
        if (text.indexOf(slot.name(), from) >= 0) {
          FunctionDefinition function =
              FunctionDefinition.of(slot, Objects.requireNonNull(others.remove(slot)));
          named.add(function);
          text.append(Objects.toString(function.sql(), "").toLowerCase(Locale.ROOT));
        }
      }
    }
    return named;
  }

  /**
   * Leaves out worker environment variables: their values are secrets, and must leave the store
   * when they are unset.
   */
  private static Map<String, String> confs(SparkSession spark, Predicate<String> named) {
    SQLConf conf = spark.sessionState().conf();
    Map<String, String> confs = new HashMap<>(CollectionConverters.asJava(conf.getAllConfs()));
    confs
        .keySet()
        .removeIf(
            key -> key.startsWith(Variables.PREFIX) || !(shapesPlans(key) || named.test(key)));
    // These two default to properties of the machine, which may differ after a restart.
    confs.put(SQLConf.SESSION_LOCAL_TIMEZONE().key(), conf.sessionLocalTimeZone());
    confs.put(
        SQLConf.LEAF_NODE_DEFAULT_PARALLELISM().key(),
        Integer.toString(spark.leafNodeDefaultParallelism()));
    return confs;
  }

  private static boolean shapesPlans(String key) {
    return key.startsWith("spark.sql.") && !SQLConf.isStaticConfigKey(key);
  }
}
