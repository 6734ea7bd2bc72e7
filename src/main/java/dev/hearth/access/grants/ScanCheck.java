package dev.hearth.access.grants;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.access.ConfinedUser;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.access.guards.Reached;
import dev.hearth.spark.Forbidden;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.streaming.runtime.MetadataLogFileIndex;

/**
 * Checks the files that a scan takes from a log. A Delta log or a sink's log in a home can name the
 * files of a table that its writer reaches only through a view.
 */
final class ScanCheck {
  private ScanCheck() {}

  static boolean isDeltasLog(FileIndex index) {
    return index.getClass().getName().equals("org.apache.spark.sql.delta.DeltaLogFileIndex");
  }

  /** The guards' question opens a clone's source. Their answer also covers whole catalogs. */
  private static boolean mayRead(ConfinedUser user, String place, FileGuard.Reach guards) {
    boolean admin = user.actor().admin();
    return guards.allows(user.name(), admin, place, Reached::reads)
        && user.reach(admin, place).filter(Reached::reads).isPresent();
  }

  static void check(FileIndex index, FileScanRDD scan, ConfinedUser user, FileGuard.Reach reach) {
    boolean fromLog =
        index instanceof MetadataLogFileIndex
            || (index.getClass().getName().startsWith("org.apache.spark.sql.delta.")
                && !isDeltasLog(index));
    if (!fromLog) {
      return;
    }
    String root = FileGuard.place(index.rootPaths().head().toUri());
    for (FilePartition partition : asJava(scan.filePartitions())) {
      for (PartitionedFile file : partition.files()) {
        String place = FileGuard.place(file.pathUri());
        if (place.contains("/../")
            || !(FileGuard.contains(root, place) || mayRead(user, place, reach))) {
          throw Forbidden.lacking(
              user.actor().self().toString(),
              "read a file that the log of " + Forbidden.quote(root) + " names outside its folder",
              "A shallow clone needs SELECT on its source too.");
        }
      }
    }
  }
}
