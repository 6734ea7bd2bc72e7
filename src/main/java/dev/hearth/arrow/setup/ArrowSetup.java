package dev.hearth.arrow.setup;

import dev.hearth.arrow.ArrowExtensions;
import dev.hearth.arrow.ArrowPlugin;
import dev.hearth.arrow.cache.ArrowCacheSerializer;
import dev.hearth.arrow.udf.ColumnarUdfRule;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import jakarta.enterprise.context.ApplicationScoped;

/** Puts the columnar operator, the Arrow cache and their hooks into Spark. */
@ApplicationScoped
class ArrowSetup implements SparkCustomizer {
  private final ArrowConfig config;

  ArrowSetup(ArrowConfig config) {
    this.config = config;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.append("spark.plugins", ArrowPlugin.class.getName());
    // The rule is needed with the operator off too: it keeps Spark's own operator on the row path.
    setup.append("spark.sql.extensions", ArrowExtensions.class.getName());
    if (!config.operatorEnabled()) {
      setup.set(ColumnarUdfRule.ENABLED, "false");
    }
    if (config.cacheEnabled()) {
      setup.setDefault("spark.sql.cache.serializer", ArrowCacheSerializer.class.getName());
    }
  }
}
