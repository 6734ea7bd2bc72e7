package dev.hearth.connect.config;

import dev.hearth.access.ConfinedUser;
import dev.hearth.common.ErrorCondition;
import dev.hearth.connect.Refusals;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.secrets.SecretValues;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import dev.hearth.variables.CurrentLimits;
import dev.hearth.variables.Variables;
import jakarta.inject.Singleton;
import java.util.Map;
import org.apache.spark.SparkThrowable;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ConfigResponse;
import org.apache.spark.connect.proto.KeyValue;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.classic.RuntimeConfig;

/**
 * Validates the Config RPC's writes through {@link CheckedConfig}. For a silent write ({@code
 * builder.config}) it also replaces Spark's warning, which would quote the value.
 */
@Singleton
final class ConfigWrites implements SparkCustomizer {
  private final SnapshotRegistry snapshots;
  private final CurrentLimits limits;
  private final SecretValues secrets;
  private final Refusals refusals;

  ConfigWrites(
      SnapshotRegistry snapshots, CurrentLimits limits, SecretValues secrets, Refusals refusals) {
    this.snapshots = snapshots;
    this.limits = limits;
    this.secrets = secrets;
    this.refusals = refusals;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(ConnectHooks.CONFIG_SET, this::write);
  }

  private ConfigResponse.Builder write(Call call) {
    ConfigRequest.Set request = call.argument(0);
    CheckedConfig config =
        new CheckedConfig(
            call.<RuntimeConfig>argument(1).sqlConf(),
            limits,
            secrets,
            ConfinedUser.of(SparkSession.active()));
    if (!request.getSilent()) {
      return call.proceedWith(request, config);
    }
    ConfigResponse.Builder response = ConfigResponse.newBuilder();
    for (KeyValue pair : request.getPairsList()) {
      try {
        ConfigResponse.Builder one =
            call.proceedWith(ConfigRequest.Set.newBuilder().addPairs(pair).build(), config);
        response.addAllWarnings(one.getWarningsList());
      } catch (Exception e) {
        snapshots.current().ifPresent(snapshot -> refusals.report(snapshot.session(), e));
        response.addWarnings(
            Variables.shownKey(pair.getKey()) + " was not set: " + reason(pair, e));
      }
    }
    return response;
  }

  /** Spark's messages quote the value, so only their conditions and fixed parameters are used. */
  private static String reason(KeyValue pair, Exception error) {
    if (!pair.hasValue()) {
      return "The write has no value.";
    }
    if (Refusals.in(error).isPresent()
        || Forbidden.in(error).isPresent()
        || (error instanceof SparkThrowable own
            && ErrorCondition.INVALID_PYTHON_PACKAGES.qualifiedName().equals(own.getCondition()))) {
      return String.valueOf(error.getMessage());
    }
    if (!(error instanceof SparkThrowable known) || known.getCondition() == null) {
      return "It does not take this value (" + error.getClass().getSimpleName() + ").";
    }
    Map<String, String> parameters = known.getMessageParameters();
    String expected = parameters.getOrDefault("confType", parameters.get("confOptions"));
    String text;
    if (known.getCondition().startsWith("CANNOT_MODIFY")) {
      text = "It is fixed when the server starts.";
    } else {
      text = expected == null ? "It does not take this value." : "It takes: " + expected + ".";
    }
    return "[" + known.getCondition() + "] " + text;
  }
}
