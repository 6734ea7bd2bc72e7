package dev.hearth.engine;

/** A bean that has a say in how Spark starts. They run before it does, in no promised order. */
public interface SparkCustomizer {
  void customize(SparkSetup setup);
}
