package dev.hearth.common;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkContext$;
import org.apache.spark.TaskContext;
import scala.jdk.javaapi.OptionConverters;

/** Tells which query a thread works for, on the driver and on executors. */
public final class CurrentQuery {
  /**
   * The Spark local property with the query's id. It must not start with "spark", or a session's
   * conf of the same key would overwrite it.
   */
  public static final String PROPERTY = "hearth.queryId";

  private static final ThreadLocal<String> CARRIED = new ThreadLocal<>();

  private CurrentQuery() {}

  /** Wraps work for another thread, so that it still counts as the calling thread's query. */
  public static <T> Supplier<T> carriedInto(Supplier<T> work) {
    Optional<String> id = id();
    return () -> {
      id.ifPresent(CARRIED::set);
      try {
        return work.get();
      } finally {
        CARRIED.remove();
      }
    };
  }

  public static Optional<String> id() {
    return Optional.ofNullable(CARRIED.get()).or(CurrentQuery::ofSpark);
  }

  private static Optional<String> ofSpark() {
    TaskContext task = TaskContext.get();
    return task != null
        ? Optional.ofNullable(task.getLocalProperty(PROPERTY))
        : OptionConverters.toJava(SparkContext$.MODULE$.getActive())
            .map(context -> context.getLocalProperty(PROPERTY));
  }
}
