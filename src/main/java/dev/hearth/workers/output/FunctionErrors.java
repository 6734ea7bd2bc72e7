package dev.hearth.workers.output;

import static dev.hearth.secrecy.QuotedOutput.HEADING;

import dev.hearth.common.Stopwatch;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkException;
import org.apache.spark.SparkThrowable;
import org.apache.spark.api.python.PythonException;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.execution.streaming.sources.ForeachBatchUserFuncException;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Map;
import scala.jdk.javaapi.CollectionConverters;

/** Ends a Python function's error with the last lines that its worker printed. */
public final class FunctionErrors {
  private static final String CRASH = "Python worker exited unexpectedly";

  /** The error conditions in which Spark wraps a traceback from a planning or streaming worker. */
  private static final Set<String> CONDITIONS =
      Set.of(
          "PYTHON_DATA_SOURCE_ERROR",
          "PYTHON_STREAMING_DATA_SOURCE_RUNTIME_ERROR",
          "TABLE_VALUED_FUNCTION_FAILED_TO_ANALYZE_IN_PYTHON");

  private FunctionErrors() {}

  /**
   * Runs a task or a planner, and adds its workers' last lines to a Python error. Failed work has
   * destroyed its workers, so their output can be read to the end.
   */
  public static @Nullable Object quoting(WorkerOutput output, Supplier<@Nullable Object> work) {
    Stopwatch began = Stopwatch.start();
    long thread = Thread.currentThread().getId();
    return quoting(output, use -> use.thread() == thread && !began.startedAfter(use.at()), work);
  }

  /**
   * Does the same for a stream's batch. Its workers are those that one of these queries started.
   */
  public static @Nullable Object quotingStream(
      WorkerOutput output, Set<String> queryIds, Supplier<@Nullable Object> batch) {
    return quoting(output, use -> use.streaming() && queryIds.contains(use.queryId()), batch);
  }

  /** An error's message up to the first printed line that it quotes. */
  public static String withoutOutput(String message) {
    int quote = message.indexOf(HEADING);
    return quote < 0 ? message : message.substring(0, quote);
  }

  private static @Nullable Object quoting(
      WorkerOutput output, Predicate<LastLines.Use> chosen, Supplier<@Nullable Object> work) {
    try {
      return work.get();
    } catch (Exception e) {
      String lines = needsLines(e) ? output.lastLines(chosen) : "";
      throw SparkErrors.rethrow(lines.isEmpty() ? e : ending(e, HEADING + "\n" + lines));
    }
  }

  private static boolean needsLines(Throwable error) {
    var chain = ExceptionUtils.getThrowableList(error);
    return chain.stream().anyMatch(FunctionErrors::isFromPython)
        && chain.stream().noneMatch(one -> String.valueOf(one.getMessage()).contains(HEADING));
  }

  private static boolean isFromPython(Throwable error) {
    return error instanceof PythonException
        || (error instanceof SparkThrowable known
            && (CONDITIONS.contains(String.valueOf(known.getCondition()))
                || String.valueOf(error.getMessage()).contains(CRASH)));
  }

  /**
   * Copies the error with the quote appended. Clients choose their exception class by its type, so
   * a type that cannot be copied is returned unchanged.
   */
  private static Throwable ending(Throwable error, String quote) {
    if (error instanceof ForeachBatchUserFuncException batch) {
      return new ForeachBatchUserFuncException(ending(batch.cause(), quote));
    }
    if (!(error instanceof SparkThrowable known)) {
      return error;
    }
    String message = String.valueOf(error.getMessage()).stripTrailing() + "\n\n" + quote;
    Option<String> condition = Option.apply(known.getCondition());
    Map<String, String> parameters =
        Map.from(CollectionConverters.asScala(known.getMessageParameters()));
    var context = known.getQueryContext();
    Throwable copy;
    if (error instanceof PythonException) {
      copy = new PythonException(message, error.getCause(), condition, parameters, context);
    } else if (error instanceof AnalysisException analysis) {
      copy =
          analysis.copy(
              message,
              Option.empty(),
              Option.empty(),
              analysis.cause(),
              condition,
              parameters,
              context);
    } else if (error.getClass() == SparkException.class) {
      Option<String> state = Option.apply(known.getSqlState());
      copy = new SparkException(message, error.getCause(), condition, parameters, context, state);
    } else {
      return error;
    }
    copy.setStackTrace(error.getStackTrace());
    return copy;
  }
}
