package dev.hearth.auth.gate;

import dev.hearth.common.StartFailure;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.inventory.CoreHooks;
import jakarta.annotation.Priority;
import jakarta.inject.Singleton;

/** Keeps Spark's shared token and the Spark UI from bypassing Hearth's authentication. */
@Singleton
@Priority(100) // Ahead of the other customizers, which may log or download before a refusal here.
class SparkAuthSetup implements SparkCustomizer {
  private static final String SHARED_TOKEN_KEY = "spark.connect.authenticate.token";
  private static final String SHARED_TOKEN_VARIABLE = "SPARK_CONNECT_AUTHENTICATE_TOKEN";

  @Override
  public void customize(SparkSetup setup) {
    if (setup.get(SHARED_TOKEN_KEY).isPresent()) {
      throw sharedToken(SHARED_TOKEN_KEY);
    }
    if (System.getenv(SHARED_TOKEN_VARIABLE) != null) {
      throw sharedToken(SHARED_TOKEN_VARIABLE);
    }
    setup.append("spark.ui.filters", SparkUiFilter.class.getName());
    // A browser resends a Basic password unasked, so another site could follow a kill link.
    setup.setDefault("spark.ui.killEnabled", "false");
    // As on the other ports. A token that lists 140 groups is past the default of 8 KiB.
    setup.setDefault("spark.ui.requestHeaderSize", "96k");
    setup.hook(
        CoreHooks.BIND_ADDRESS,
        call -> {
          Object[] arguments = call.arguments();
          setup.get("spark.driver.bindAddress").ifPresent(address -> arguments[0] = address);
          return call.proceedWith(arguments);
        });
  }

  private static StartFailure sharedToken(String name) {
    return new StartFailure(
        name
            + " is Spark's one shared token, which any session could read back. Unset it for the"
            + " server, and make a token for each user with: bin/hearth token USER ROLE");
  }
}
