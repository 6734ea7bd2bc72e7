package dev.hearth.files.executor;

import dev.hearth.spark.hooks.Call;
import java.io.File;
import java.util.regex.Pattern;
import org.apache.spark.util.ShutdownHookManager;
import org.jspecify.annotations.Nullable;

/**
 * Spark fetches an archive into a temporary folder of its own to unpack it, and would keep that
 * copy until the JVM exits.
 */
public final class ArchiveCopies {
  private static final Pattern TEMPORARY_FOLDER = Pattern.compile("spark-[-\\p{XDigit}]{36}");

  private ArchiveCopies() {}

  public static @Nullable Object unpack(Call call) {
    try {
      return call.proceed();
    } finally {
      File folder = call.<File>argument(0).getParentFile();
      if (folder != null && TEMPORARY_FOLDER.matcher(folder.getName()).matches()) {
        Folders.delete(folder);
        ShutdownHookManager.removeShutdownDeleteDir(folder);
      }
    }
  }
}
