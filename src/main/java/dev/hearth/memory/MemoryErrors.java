package dev.hearth.memory;

import dev.hearth.common.ErrorCondition;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.Optional;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.ExceptionFailure;
import org.apache.spark.SparkException;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.util.Utils;
import scala.jdk.javaapi.OptionConverters;

/** What a user is told when memory runs short, and how such a failure is recognised. */
public final class MemoryErrors {
  private MemoryErrors() {}

  /** The error for a task. {@code heapConf} is the conf that sizes the heap in which tasks run. */
  public static SparkException inTask(String heapConf) {
    return error(
        "A task of this query needs more memory than is free. Use more partitions, or build"
            + " smaller arrays, strings and groups. An operator can raise "
            + heapConf
            + ".");
  }

  /** The error for a task that would run again, had it not called a function. */
  public static SparkException notRepeated(String heapConf) {
    return error(
        "Memory ran short during a task of this query, perhaps because of another query. The task"
            + " was not run again, because it had called a Python function, whose side effects"
            + " would happen twice. Run the query again if that is safe, with more partitions if"
            + " it fails again. An operator can raise "
            + heapConf
            + ".");
  }

  public static SparkException inDriver() {
    return error(
        ("The plan, a broadcast or the result of this query needs more memory than is free in the"
                + " server's heap of %s. Read large data from files, join without a broadcast, or"
                + " fetch the result in more partitions. An operator can raise spark.driver.memory.")
            .formatted(size(Runtime.getRuntime().maxMemory())));
  }

  /** The error for a refused definition, such as a view. The reason is a whole sentence. */
  public static SparkException notKept(String what, String reason) {
    return error(
        ("The server has no memory to keep this %s. %s Drop views, functions or cached frames,"
                + " close sessions, or read large data from files.")
            .formatted(what, reason));
  }

  public static String size(long bytes) {
    return Utils.bytesToString(bytes);
  }

  /** Finds an INSUFFICIENT_MEMORY error among an error's causes. */
  public static Optional<Throwable> explanationIn(Throwable error) {
    return ExceptionUtils.getThrowableList(error).stream()
        .filter(one -> SparkErrors.has(one, ErrorCondition.INSUFFICIENT_MEMORY))
        .findFirst();
  }

  /** The failed allocation among an error's causes, on the heap or off it. */
  public static Optional<Throwable> shortageIn(Throwable error) {
    return ExceptionUtils.getThrowableList(error).stream()
        .filter(one -> one instanceof OutOfMemoryError || one instanceof OutOfMemoryException)
        .findFirst();
  }

  public static Optional<Throwable> shortageIn(TaskFailedReason reason) {
    return reason instanceof ExceptionFailure failure
        ? OptionConverters.toJava(failure.exception()).flatMap(MemoryErrors::shortageIn)
        : Optional.empty();
  }

  private static SparkException error(String text) {
    return SparkErrors.of(ErrorCondition.INSUFFICIENT_MEMORY, text);
  }
}
