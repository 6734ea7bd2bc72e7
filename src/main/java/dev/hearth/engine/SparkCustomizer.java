package dev.hearth.engine;

/** A bean that adds confs, hooks or interceptors before Spark starts. The order is unspecified. */
public interface SparkCustomizer {
  void customize(SparkSetup setup);
}
