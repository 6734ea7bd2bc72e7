package dev.hearth.files.executor;

import dev.hearth.spark.hooks.Call;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Closes the local files that a failed task was writing. After a failed write, Hadoop and Parquet
 * leave theirs open, and an open file keeps its room on the disk even when it has been deleted.
 */
public final class TaskOutputs {
  private static final Logger LOG = LoggerFactory.getLogger(TaskOutputs.class);

  /** Set only while the thread runs a task. */
  private static final ThreadLocal<List<OutputStream>> OPENED = new ThreadLocal<>();

  private TaskOutputs() {}

  /** Opens a file for Hadoop. The stream has no buffer, so closing it needs no room. */
  public static OutputStream open(Call call) {
    OutputStream file = call.proceed();
    List<OutputStream> opened = OPENED.get();
    if (opened != null) {
      opened.add(file);
    }
    return file;
  }

  static void begin() {
    OPENED.set(new ArrayList<>());
  }

  static void forget() {
    OPENED.remove();
  }

  static void closeAll() {
    List<OutputStream> opened = OPENED.get();
    forget();
    if (opened == null) {
      return;
    }
    for (OutputStream file : opened) {
      try {
        file.close();
      } catch (IOException e) {
        LOG.debug("A failed task's file reported an error as it closed", e);
      }
    }
  }
}
