package dev.hearth.durable.parts.views;

import com.google.common.hash.Hashing;
import dev.hearth.common.SessionOwned;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusCache;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A summary of the files that a relation reads. Spark lists a path once, when the view is created,
 * so a restored view must not see files that were added later.
 *
 * @param digest a hash of each file's path, size and modification time
 * @param newest the latest modification time. Any newer file was added afterwards
 */
record FileListing(long digest, long newest) implements SessionOwned {
  /** For a table that lists its files again for each query. */
  private static final FileListing NONE = new FileListing(0, 0);

  static FileListing of(FileIndex index) {
    return index instanceof PartitioningAwareFileIndex listed ? of(filesOf(listed)) : NONE;
  }

  static List<FileListing> allIn(LogicalPlan plan) {
    return PlanWalk.files(plan).stream().map(files -> of(files.location())).toList();
  }

  /** Whether the plan reads the files of these listings. */
  static boolean stillHold(List<FileListing> old, LogicalPlan plan) {
    List<LogicalRelation> leaves = PlanWalk.fileLeaves(plan);
    List<FileListing> now = allIn(plan);
    return now.size() == old.size()
        && IntStream.range(0, now.size())
            .allMatch(index -> isTable(leaves.get(index)) || now.get(index).equals(old.get(index)));
  }

  /** A view over a catalog table sees later writes to it, so only a path's listing is enforced. */
  static boolean isTable(LogicalRelation leaf) {
    return leaf.catalogTable().isDefined();
  }

  /**
   * A file index that leaves out the files added since this listing. {@link #stillHold} checks
   * whether the others are unchanged.
   */
  FileIndex impose(HadoopFsRelation files, SparkSession spark) {
    if (!(files.location() instanceof InMemoryFileIndex) || equals(of(files.location()))) {
      return files.location();
    }
    FileStatus[] earlier =
        filesOf(index(files, spark, new UntilRefresh(null))).stream()
            .filter(file -> file.getModificationTime() <= newest)
            .toArray(FileStatus[]::new);
    return index(files, spark, new UntilRefresh(earlier));
  }

  private static FileListing of(Collection<FileStatus> files) {
    long digest = 0;
    long newest = 0;
    for (FileStatus file : files) {
      digest +=
          Hashing.farmHashFingerprint64()
              .newHasher()
              .putUnencodedChars(file.getPath().toString())
              .putLong(file.getLen())
              .putLong(file.getModificationTime())
              .hash()
              .asLong();
      newest = Math.max(newest, file.getModificationTime());
    }
    return new FileListing(digest, newest);
  }

  private static Collection<FileStatus> filesOf(PartitioningAwareFileIndex index) {
    return CollectionConverters.asJavaCollection(index.leafFiles().values());
  }

  private static InMemoryFileIndex index(
      HadoopFsRelation files, SparkSession spark, FileStatusCache cache) {
    return new InMemoryFileIndex(
        spark,
        files.location().rootPaths(),
        files.options(),
        Option.apply(files.partitionSchema()),
        cache,
        Option.empty(),
        Option.empty());
  }

  /**
   * Supplies fixed files for an index's first listing, and nothing after a refresh. The index
   * merges the files of all its root paths, so the first root returns them all.
   */
  private static final class UntilRefresh extends FileStatusCache {
    private FileStatus @Nullable [] files;

    UntilRefresh(FileStatus @Nullable [] files) {
      this.files = files;
    }

    @Override
    public synchronized Option<FileStatus[]> getLeafFiles(Path root) {
      Option<FileStatus[]> known = Option.apply(files);
      files = files == null ? null : new FileStatus[0];
      return known;
    }

    @Override
    public void putLeafFiles(Path root, FileStatus[] listed) {}

    @Override
    public synchronized void invalidateAll() {
      files = null;
    }
  }
}
