package dev.hearth.access.checks;

import dev.hearth.access.Access;
import dev.hearth.access.Homes;
import dev.hearth.access.Prerequisites;
import dev.hearth.access.guards.GuardsPlugin;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import jakarta.annotation.Priority;
import jakarta.inject.Singleton;
import org.apache.spark.sql.internal.SQLConf;

/** Joins the checks to Spark, unless no user of this server can ever be confined. */
@Singleton
@Priority(-3) // After Delta, whose parser must lie inside the one that checks.
final class AccessSetup implements SparkCustomizer {
  private final Access access;
  private final Prerequisites prerequisites;
  private final Homes homes;

  AccessSetup(Access access, Prerequisites prerequisites, Homes homes) {
    this.access = access;
    this.prerequisites = prerequisites;
    this.homes = homes;
  }

  @Override
  public void customize(SparkSetup setup) {
    var unused = homes.root(); // Stops the start if it cannot be made.
    // Spark's registry is static, and tests start the application several times in one JVM.
    if (!SQLConf.isStaticConfigKey(Homes.CONF)) {
      SQLConf.buildStaticConf(Homes.CONF).doc("The user's home.").stringConf().createOptional();
    }
    if (!access.isPossible()) {
      return;
    }
    prerequisites.establish(setup, access.isInForce());
    setup.append("spark.sql.extensions", AccessExtensions.class.getName());
    setup.append("spark.plugins", GuardsPlugin.class.getName());
  }
}
