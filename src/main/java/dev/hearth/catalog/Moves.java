package dev.hearth.catalog;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;

/**
 * The folders that a renaming has moved. If the metastore refuses it they must go back, or the old
 * name would read as a table without rows.
 */
final class Moves {
  private final Configuration hadoop;
  private final Map<Path, Path> origins = new LinkedHashMap<>();

  Moves(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  void add(CatalogStorageFormat before, CatalogStorageFormat after) {
    if (!before.locationUri().equals(after.locationUri())) {
      origins.put(new Path(after.locationUri().get()), new Path(before.locationUri().get()));
    }
  }

  void undo(Throwable refusal) {
    origins.forEach(
        (moved, origin) -> {
          try {
            if (!moved.getFileSystem(hadoop).rename(moved, origin)) {
              throw new IOException("The files of %s are still in %s.".formatted(origin, moved));
            }
          } catch (IOException e) {
            refusal.addSuppressed(e);
          }
        });
  }
}
