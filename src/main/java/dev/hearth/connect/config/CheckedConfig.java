package dev.hearth.connect.config;

import dev.hearth.access.ConfinedUser;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.variables.CurrentLimits;
import dev.hearth.variables.Refusal;
import dev.hearth.variables.VariableRules;
import dev.hearth.variables.Variables;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.classic.RuntimeConfig;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** A session's confs. Variables, and whatever a confined user sets, are checked at each write. */
final class CheckedConfig extends RuntimeConfig {
  private final CurrentLimits limits;

  private final Optional<ConfinedUser> confined;

  CheckedConfig(SQLConf conf, CurrentLimits limits, Optional<ConfinedUser> confined) {
    super(conf);
    this.confined = confined;
    this.limits = limits;
  }

  @Override
  public void set(String key, @Nullable String value) {
    if (value == null) {
      throw new IllegalArgumentException(
          "The write to " + Variables.shownKey(key) + " has no value. Give one, or unset the key.");
    }
    if (!Variables.isVariable(key)) {
      super.set(key, confined.map(user -> user.conf(key, value)).orElse(value));
      return;
    }
    Map<String, String> settings = sqlConf().settings();
    synchronized (settings) {
      Variables result =
          Variables.fromConfs(settings).with(key.substring(Variables.PREFIX.length()), value);
      Optional<Refusal> refusal = VariableRules.firstProblem(result, limits.get());
      if (refusal.isPresent()) {
        throw SparkErrors.rethrow(SparkErrors.of(refusal.get()));
      }
      super.set(key, value);
    }
  }
}
