package dev.hearth.commit;

import com.google.common.collect.Lists;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.function.IORunnable;
import org.apache.hadoop.fs.Path;

/**
 * One change, which holds its places' exclusive lock until it is closed. The caller plans the
 * change, and {@link #apply} then makes all of it or none:
 *
 * <ol>
 *   <li>The plan is recorded on disk.
 *   <li>The actions run. They add and move but never delete, so each can be undone.
 *   <li>The record is marked as committed.
 *   <li>The finishing steps run. They delete what the change has replaced.
 * </ol>
 */
public final class Commit implements AutoCloseable {
  private final Commits commits;
  private final List<String> places;
  private final Locks.Lock lock;
  private final DurableFiles folders;
  private final List<IORunnable> actions = new ArrayList<>();
  private final List<Step> undo = new ArrayList<>();
  private final Set<Step> redo = new LinkedHashSet<>();
  private final Set<Path> present = new HashSet<>();
  private final Set<Path> changed = new HashSet<>();
  private final Set<Path> losingRows = new HashSet<>();

  Commit(Commits commits, List<String> places, Locks.Lock lock, DurableFiles folders) {
    this.commits = commits;
    this.places = places;
    this.lock = lock;
    this.folders = folders;
  }

  public DurableFiles folders() {
    return folders;
  }

  /** Plans an action. Its undoing may also run when the action has not. */
  public void action(IORunnable action, Step... undoing) {
    actions.add(action);
    undo.addAll(List.of(undoing));
  }

  /** Plans a finishing step. */
  public void afterCommit(Step step) {
    redo.add(step);
  }

  /** Plans to create a folder and those above it, where they are missing. */
  public void createFolder(Path folder) throws IOException {
    if (present.add(folder) && !folders.isFolder(folder)) {
      if (folder.getParent() != null) {
        createFolder(folder.getParent());
      }
      action(() -> folders.create(folder), new Step.DeleteIfEmpty(folder.toString()));
    }
  }

  /** Plans to move a file or a folder to a path where nothing is. */
  public void move(Path from, Path to) throws IOException {
    createFolder(to.getParent());
    action(() -> folders.move(from, to), new Step.Move(to.toString(), from.toString()));
  }

  /** Says that readers must list this folder again. */
  public void changes(Path folder) {
    changed.add(folder);
  }

  /** Like {@link #changes}, where rows go away. */
  public void removesRowsFrom(Path folder) {
    losingRows.add(folder);
  }

  /** When it returns, the change is on disk. */
  public void apply() throws IOException {
    if (undo.isEmpty() && redo.isEmpty()) {
      act();
      announce();
      return;
    }
    CommitRecord record = commits.record(places, Lists.reverse(undo), List.copyOf(redo));
    try {
      act();
      record.commit();
    } catch (Throwable e) {
      try {
        settle(record);
      } catch (Throwable notUndone) {
        e.addSuppressed(notUndone);
      }
      throw SparkErrors.rethrow(e);
    }
    announce();
    settle(record);
  }

  @Override
  public void close() {
    lock.close();
  }

  private void act() throws IOException {
    for (IORunnable action : actions) {
      action.run();
    }
    folders.sync();
  }

  private void announce() {
    changed.forEach(folder -> commits.versions().changed(LockNames.of(folder)));
    losingRows.forEach(folder -> commits.versions().removed(LockNames.of(folder)));
  }

  private void settle(CommitRecord record) {
    try {
      commits.settle(record, folders);
    } catch (Throwable e) {
      lock.abandon(() -> commits.settle(record, commits.folders()));
      throw e;
    }
  }
}
