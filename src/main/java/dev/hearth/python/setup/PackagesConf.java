package dev.hearth.python.setup;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.StartFailure;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.python.env.PackageSettings;
import dev.hearth.python.packages.PackageList;
import dev.hearth.session.snapshot.PythonChoice;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SQLConf$;

/** Registers the packages conf with Spark, so that both the Config RPC and SET validate it. */
@Singleton
public final class PackagesConf implements SparkCustomizer {
  private final PackageSettings settings;

  PackagesConf(DriverStore driverStore) {
    this.settings = driverStore.settings();
  }

  @Override
  public void customize(SparkSetup setup) {
    Optional<String> problem = setup.get(PythonChoice.PACKAGES).flatMap(this::problemWith);
    if (problem.isPresent()) {
      throw new StartFailure(problem.get());
    }
    // Spark's registry is static, and tests start the application several times in one JVM.
    if (!SQLConf$.MODULE$.containsConfigKey(PythonChoice.PACKAGES)) {
      SQLConf.buildConf(PythonChoice.PACKAGES)
          .doc("The Python packages of this session's functions, as in a requirements.txt.")
          .stringConf()
          .transform(this::checked)
          .createOptional();
    }
  }

  private String checked(String value) {
    Optional<String> problem = problemWith(value);
    if (problem.isPresent()) {
      throw SparkErrors.rethrow(
          SparkErrors.of(ErrorCondition.INVALID_PYTHON_PACKAGES, problem.get()));
    }
    return value;
  }

  private Optional<String> problemWith(String value) {
    String cannot = PythonChoice.PACKAGES + " cannot take this value. ";
    try {
      return PackageList.parse(value, settings.allowUrls()).isEmpty() || settings.enabled()
          ? Optional.empty()
          : Optional.of(cannot + "The operator has turned hearth.packages.enabled off.");
    } catch (IllegalArgumentException e) {
      return Optional.of(cannot + e.getMessage());
    }
  }
}
