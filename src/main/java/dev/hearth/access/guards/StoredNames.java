package dev.hearth.access.guards;

import dev.hearth.common.ErrorCondition;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.AccessHooks;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.streaming.state.RocksDBCheckpointMetadata;
import org.apache.spark.sql.execution.streaming.state.RocksDBImmutableFile;
import org.apache.spark.util.Utils;
import scala.Product;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Checks names that Spark and Delta read from a user's files, and trust. It holds for all users.
 */
public final class StoredNames {
  private static final Pattern ENDS_A_JAVA_STRING = Pattern.compile("[\"\\\\\r\n]");

  private StoredNames() {}

  /** Whether the text would turn into code if it were pasted between quotes. */
  public static boolean breaksOutOfQuotes(String text) {
    return ENDS_A_JAVA_STRING.matcher(text).find();
  }

  static Map<Hook, Handler> handlers() {
    Map<Hook, Handler> handlers = new HashMap<>();
    handlers.put(AccessHooks.STATE_FILES, StoredNames::checkStateFiles);
    Hook delta = AccessHooks.WithDelta.CONSTRAINT_CODE;
    if (Utils.classIsLoadable(delta.owner())) {
      delta.findIn(Utils.getContextOrSparkClassLoader());
      handlers.put(delta, StoredNames::checkConstraint);
      AccessHooks.WithDelta.SIDECAR.findIn(Utils.getContextOrSparkClassLoader());
      handlers.put(AccessHooks.WithDelta.SIDECAR, StoredNames::checkSidecar);
    }
    return handlers;
  }

  /** RocksDB's files are deleted on a thread of no user's, and partly without Hadoop. */
  private static RocksDBCheckpointMetadata checkStateFiles(Call call) {
    RocksDBCheckpointMetadata metadata = call.proceed();
    for (RocksDBImmutableFile file : CollectionConverters.asJava(metadata.immutableFiles())) {
      if (!(file.localFileName() + file.dfsFileName()).matches("[\\w.-]+")) {
        throw outsideItsFolder();
      }
    }
    return metadata;
  }

  private static FileStatus checkSidecar(Call call) {
    FileStatus file = call.proceed();
    if (!FileGuard.contains(
        FileGuard.place(call.<Path>argument(0).toUri()), FileGuard.place(file.getPath().toUri()))) {
      throw outsideItsFolder();
    }
    return file;
  }

  private static RuntimeException outsideItsFolder() {
    return SparkErrors.rethrow(
        SparkErrors.of(
            ErrorCondition.INSUFFICIENT_PERMISSIONS,
            "The checkpoint names a file outside its folder, which no role allows."));
  }

  /** Where code cannot be generated, Spark interprets the expression instead. */
  private static Object checkConstraint(Call call) {
    var columns = (scala.collection.Iterable<?>) call.<Product>self().productElement(1);
    if (columns.exists(
        column -> breaksOutOfQuotes((String) ((Product) column).productElement(0)))) {
      throw new UnsupportedOperationException("A column's name cannot stand in generated code.");
    }
    return call.proceed();
  }
}
