package dev.hearth.secrecy.setup;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.RequestScope;
import dev.hearth.variables.Variables;
import jakarta.inject.Singleton;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** Makes confs whose keys match the operator's spark.redaction.regex read as unset. */
@Singleton
public final class ConfigReads implements SparkCustomizer, RequestScope {
  @Override
  public void customize(SparkSetup setup) {
    setup.intercept(SecretEntries.class);
  }

  /** The pattern is from the SparkConf, so a session cannot lift it. */
  static boolean isSecret(String key) {
    return SparkEnv.get()
        .conf()
        .get(package$.MODULE$.SECRET_REDACTION_PATTERN())
        .pattern()
        .matcher(key)
        .find();
  }

  /**
   * Fails a get of a secret conf as if it were unset. A get of an unset variable fails here too,
   * because Spark's own error would quote its name uncut.
   */
  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    if (request.message() instanceof ConfigRequest config) {
      SQLConf confs = request.session().holder().session().sessionState().conf();
      for (String key : config.getOperation().getGet().getKeysList()) {
        if (isSecret(key) || (Variables.isVariable(key) && !confs.contains(key))) {
          throw QueryExecutionErrors.sqlConfigNotFoundError(Variables.shownKey(key));
        }
      }
    }
    return work.get();
  }
}
