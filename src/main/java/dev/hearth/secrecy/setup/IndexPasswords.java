package dev.hearth.secrecy.setup;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.secrecy.PrivateVariables;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.SecrecyHooks;
import jakarta.inject.Singleton;
import scala.Option;

/** Keeps the passwords of package indexes from SQL, Spark's UI and its event log. */
@Singleton
final class IndexPasswords implements SparkCustomizer {
  @Override
  public void customize(SparkSetup setup) {
    // Flags and properties files arrive as system properties, which PackagesConfig has read by now.
    System.clearProperty("hearth.packages.indexes");
    System.clearProperty("hearth.packages.interpreter-channel");
    setup.hook(SecrecyHooks.READ_VARIABLE, IndexPasswords::readVariable);
  }

  private static Object readVariable(Call call) {
    Option<String> value = call.proceed();
    return value.filter(text -> !PrivateVariables.opensAnIndex(call.argument(0), text));
  }
}
