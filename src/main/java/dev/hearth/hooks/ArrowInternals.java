package dev.hearth.hooks;

import java.lang.reflect.Field;
import org.apache.spark.api.python.BasePythonRunner;
import org.apache.spark.sql.execution.python.SliceRecordsArrowOutputProcessorImpl;

/** The private members of Spark's Python runners that the {@link ArrowHook}s need. */
public final class ArrowInternals {
  private static final Field RUNNER = Reflection.field(BasePythonRunner.Writer.class, "$outer");
  private static final Field ROWS_PER_SLICE =
      Reflection.field(SliceRecordsArrowOutputProcessorImpl.class, "arrowMaxRecordsPerOutputBatch");

  private ArrowInternals() {}

  /** The runner that made a writer. */
  public static Object runnerOf(Object writer) {
    return Reflection.get(RUNNER, writer);
  }

  public static int rowsPerSlice(Object processor) {
    return Reflection.<Integer>get(ROWS_PER_SLICE, processor);
  }
}
