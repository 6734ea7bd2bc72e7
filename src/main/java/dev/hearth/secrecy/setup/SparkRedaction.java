package dev.hearth.secrecy.setup;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.SecrecyHooks;
import dev.hearth.variables.Variables;
import jakarta.inject.Singleton;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.trees.SQLQueryContext;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.util.Utils$;
import org.jspecify.annotations.Nullable;
import scala.Function0;
import scala.Option;
import scala.Tuple2;
import scala.collection.Seq;

/** Keeps values out of what Spark shows: errors, the log, the UI and the event log. */
@Singleton
final class SparkRedaction implements SparkCustomizer {
  /** Looser than the prefix, since a statement with a mistyped key holds the value all the same. */
  private static final Pattern MENTION =
      Pattern.compile("pythonWorkerEnv", Pattern.CASE_INSENSITIVE | Pattern.LITERAL);

  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final String REDACTED = Utils$.MODULE$.REDACTION_REPLACEMENT_TEXT();

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(SecrecyHooks.PROPAGATE_CONFS, SparkRedaction::propagateOthers);
    setup.hook(SecrecyHooks.REDACT_TEXT, SparkRedaction::redactText);
    setup.hook(SecrecyHooks.REDACT_PAIRS, SparkRedaction::redactPairs);
    setup.hook(SecrecyHooks.QUERY_CONTEXT, SparkRedaction::isQuotable);
    // First in the list, so that it wraps Spark's own parser and other extensions keep their place.
    String others = setup.get(EXTENSIONS).map(names -> "," + names).orElse("");
    setup.set(EXTENSIONS, RedactingParser.Extension.class.getName() + others);
  }

  private static @Nullable Object propagateOthers(Call call) {
    SparkSession spark = call.argument(0);
    Function0<?> body = call.argument(1);
    Function0<?> withoutVariables =
        () -> {
          spark
              .sparkContext()
              .getLocalProperties()
              .keySet()
              .removeIf(key -> Variables.isVariable((String) key));
          return body.apply();
        };
    return call.proceedWith(spark, withoutVariables);
  }

  /** Redacts everything after the key's prefix, since the text does not show where a value ends. */
  private static @Nullable Object redactText(Call call) {
    String text = call.argument(1);
    Matcher mention = MENTION.matcher(text == null ? "" : text);
    return mention.find()
        ? call.proceedWith(call.argument(0), text.substring(0, mention.end()) + "." + REDACTED)
        : call.proceed();
  }

  private static Object redactPairs(Call call) {
    Seq<Tuple2<Object, Object>> pairs = call.proceed();
    return pairs.map(
        pair ->
            pair._1() instanceof String key && mentionsVariable(key)
                ? new Tuple2<>(key, REDACTED)
                : pair);
  }

  /** Spark leaves the SQL fragment and summary out of an error whose query context is invalid. */
  private static @Nullable Object isQuotable(Call call) {
    Option<String> statement = call.<SQLQueryContext>self().sqlText();
    return statement.isDefined() && mentionsVariable(statement.get()) ? false : call.proceed();
  }

  static boolean mentionsVariable(String text) {
    return MENTION.matcher(text).find();
  }
}
