package dev.hearth.tables.write;

import dev.hearth.commit.Commit;
import dev.hearth.commit.DurableFiles;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.Step;
import dev.hearth.tables.staging.StagedFile;
import dev.hearth.tables.staging.StagingProtocol;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Plans the part of a commit that concerns files. The new files move in beside the old ones, whose
 * names all differ, and the old ones are deleted after the commit.
 */
final class Publication {
  private final Commit commit;
  private final DurableFiles folders;
  private final Path root;
  private final Path staging;
  private final List<StagedFile> files;
  private final Set<Path> replaced = new LinkedHashSet<>();
  private final Set<Path> dropped = new LinkedHashSet<>();

  /** The folders that get new files, those around them, and the marker of success. */
  private final Set<Path> kept = new HashSet<>();

  /** The same folders as {@link LockNames}, since one may be named through a symbolic link. */
  private final Set<String> keptPlaces = new HashSet<>();

  Publication(Commit commit, Path root, Path staging, List<StagedFile> files) {
    this.commit = commit;
    this.folders = commit.folders();
    this.root = root;
    this.staging = staging;
    this.files = files;
  }

  /** Such as {@code year=2020/month=1}. It is empty for a table without partitions. */
  static Set<String> partitionsOf(List<StagedFile> files) {
    Set<String> partitions = new TreeSet<>();
    files.forEach(file -> partitions.add(file.partition()));
    return partitions;
  }

  static Path folder(Path root, String partition) {
    return partition.isEmpty() ? root : new Path(root, partition);
  }

  Set<String> partitions() {
    return partitionsOf(files);
  }

  /** Moves each file into its partition's folder. Call {@link #replace} first. */
  void publish(Function<String, Path> folderOfPartition) throws IOException {
    if (replaced.contains(root) && folders.exists(root) && !folders.isFolder(root)) {
      commit.move(root, new Path(staging, "_replaced"));
    }
    keep(root);
    for (StagedFile file : files) {
      Path staged = new Path(staging, file.stagedName());
      if (DurableFiles.isLocal(staged) && !folders.exists(staged)) {
        throw StagingProtocol.notShared(root);
      }
      Path folder = folderOfPartition.apply(file.partition());
      keep(folder);
      commit.changes(folder);
      moveIn(staged, new Path(folder, file.name()));
    }
  }

  /** Makes sure that a folder exists after the commit. */
  void keep(Path folder) throws IOException {
    commit.createFolder(folder);
    for (Path around = folder; around != null && kept.add(around); around = around.getParent()) {
      keptPlaces.add(LockNames.of(around));
    }
  }

  /** Deletes all that the folder held before this write. */
  void replace(Path folder) {
    replaced.add(folder);
  }

  /** Like {@link #replace}, and the folder goes too unless it gets new files. */
  void drop(Path folder) {
    replaced.add(folder);
    dropped.add(folder);
  }

  Set<Path> replaced() {
    return replaced;
  }

  /** Call it last, when all that stays is known. */
  void finish(boolean markSuccess) throws IOException {
    if (markSuccess) {
      markSuccess();
    }
    for (Path folder : replaced) {
      commit.removesRowsFrom(folder);
      if (dropped.contains(folder) && !keptPlaces.contains(LockNames.of(folder))) {
        commit.afterCommit(Step.Delete.of(folder));
      } else if (folders.isFolder(folder)) {
        deleteInside(folder);
      }
    }
  }

  /** Other tools wait for this file, and some for a newer one. */
  private void markSuccess() throws IOException {
    Path marker = new Path(root, "_SUCCESS");
    kept.add(marker);
    if (folders.exists(marker)) {
      if (DurableFiles.isLocal(marker)) {
        commit.action(() -> DurableFiles.file(marker).setLastModified(System.currentTimeMillis()));
      }
    } else {
      Path staged = new Path(staging, marker.getName());
      folders.fileSystem(staged).create(staged).close();
      moveIn(staged, marker);
    }
  }

  private void deleteInside(Path folder) throws IOException {
    for (FileStatus child : folders.list(folder)) {
      Path path = child.getPath();
      if (!kept.contains(path) && !(child.isDirectory() && isKeptUnderAnotherName(path))) {
        commit.afterCommit(Step.Delete.of(path));
      } else if (child.isDirectory() && !replaced.contains(path)) {
        deleteInside(path);
      }
    }
  }

  /** A link to a folder elsewhere does not count. It is deleted, and never entered. */
  private boolean isKeptUnderAnotherName(Path folder) {
    String place = LockNames.of(folder);
    return keptPlaces.contains(place) && place.startsWith(LockNames.of(folder.getParent()) + "/");
  }

  private void moveIn(Path staged, Path target) {
    commit.action(() -> folders.move(staged, target), Step.Delete.of(target));
  }
}
