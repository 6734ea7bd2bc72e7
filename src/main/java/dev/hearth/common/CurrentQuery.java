package dev.hearth.common;

import java.util.Optional;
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

  private CurrentQuery() {}

  public static Optional<String> id() {
    TaskContext task = TaskContext.get();
    return task != null
        ? Optional.ofNullable(task.getLocalProperty(PROPERTY))
        : OptionConverters.toJava(SparkContext$.MODULE$.getActive())
            .map(context -> context.getLocalProperty(PROPERTY));
  }
}
