package dev.hearth.connect.config;

import dev.hearth.access.ConfinedUser;
import dev.hearth.secrets.SecretValues;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.variables.CurrentLimits;
import dev.hearth.variables.Refusal;
import dev.hearth.variables.VariableRules;
import dev.hearth.variables.Variables;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.classic.RuntimeConfig;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** A session's confs. Variables, and whatever a confined user sets, are checked at each write. */
final class CheckedConfig extends RuntimeConfig {
  private final CurrentLimits limits;
  private final SecretValues secrets;

  private final Optional<ConfinedUser> confined;

  CheckedConfig(
      SQLConf conf, CurrentLimits limits, SecretValues secrets, Optional<ConfinedUser> confined) {
    super(conf);
    this.confined = confined;
    this.limits = limits;
    this.secrets = secrets;
  }

  @Override
  public void set(String key, @Nullable String value) {
    if (value == null) {
      throw new IllegalArgumentException(
          "The write to " + Variables.shownKey(key) + " has no value. Give one, or unset the key.");
    }
    if (!Variables.isVariable(key) && !Variables.namesSecret(key)) {
      super.set(key, confined.map(user -> user.conf(key, value)).orElse(value));
      return;
    }
    String user = confined.map(ConfinedUser::name).orElse(null);
    Map<String, String> settings = sqlConf().settings();
    synchronized (settings) {
      Map<String, String> written = new HashMap<>(settings);
      written.put(key, value);
      Variables result = Variables.fromConfs(written);
      check(result);
      if (Variables.namesSecret(key)) {
        secrets.require(value, user);
      }
      if (!result.secrets().isEmpty()) {
        check(secrets.fill(result, user).environment()); // Their values count towards the size.
      }
      super.set(key, value);
    }
  }

  private void check(Variables environment) {
    Optional<Refusal> refusal = VariableRules.firstProblem(environment, limits.get());
    if (refusal.isPresent()) {
      throw SparkErrors.rethrow(SparkErrors.of(refusal.get()));
    }
  }
}
