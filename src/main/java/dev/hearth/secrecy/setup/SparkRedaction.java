package dev.hearth.secrecy.setup;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.SecrecyHooks;
import dev.hearth.variables.Variables;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.trees.SQLQueryContext;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.util.Utils$;
import org.jspecify.annotations.Nullable;
import scala.Function0;
import scala.Option;
import scala.Tuple2;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Keeps values out of what Spark shows: errors, the log, the UI and the event log. */
@Singleton
final class SparkRedaction implements SparkCustomizer {
  /** Looser than the prefix, since a statement with a mistyped key holds the value all the same. */
  private static final Pattern MENTION =
      Pattern.compile("pythonWorkerEnv", Pattern.CASE_INSENSITIVE | Pattern.LITERAL);

  private static final Pattern SET = Pattern.compile("(?i)\\bset\\b");
  private static final String REDACTED = Utils$.MODULE$.REDACTION_REPLACEMENT_TEXT();

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(SecrecyHooks.PROPAGATE_CONFS, SparkRedaction::propagateOthers);
    setup.hook(SecrecyHooks.REDACT_TEXT, SparkRedaction::redactText);
    setup.hook(SecrecyHooks.REDACT_PAIRS, SparkRedaction::redactPairs);
    setup.hook(SecrecyHooks.PARSE, SparkRedaction::parse);
    setup.hook(SecrecyHooks.QUERY_SUMMARY, SparkRedaction::quote);
    setup.hook(SecrecyHooks.QUERY_FRAGMENT, SparkRedaction::quote);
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

  /** Where a value ends cannot be told from the text, so all that follows the key's start goes. */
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
            pair._1() instanceof String key && MENTION.matcher(key).find()
                ? new Tuple2<>(key, REDACTED)
                : pair);
  }

  private static @Nullable Object parse(Call call) throws Exception {
    try {
      return call.proceed();
    } catch (Exception e) {
      String statement = call.argument(0);
      if (!MENTION.matcher(statement + e.getMessage()).find()) {
        throw e;
      }
      throw SET.matcher(statement).find()
          ? unquoted("INVALID_SET_SYNTAX", Map.of())
          : unquoted(
              "PARSE_SYNTAX_ERROR",
              Map.of("error", "text that is not shown", "hint", ", as it may hold a variable"));
    }
  }

  private static ParseException unquoted(String condition, Map<String, String> parameters) {
    return new ParseException(
        Option.empty(),
        CurrentOrigin.get(),
        condition,
        scala.collection.immutable.Map.from(CollectionConverters.asScala(parameters)),
        new org.apache.spark.QueryContext[0]);
  }

  private static @Nullable Object quote(Call call) {
    Option<String> statement = call.<SQLQueryContext>self().sqlText();
    return statement.isDefined() && MENTION.matcher(statement.get()).find() ? "" : call.proceed();
  }
}
