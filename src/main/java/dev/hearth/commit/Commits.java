package dev.hearth.commit;

import com.google.common.io.MoreFiles;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.common.StartFailure;
import dev.hearth.common.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's locks, versions and records of changes in progress. */
public final class Commits {
  private static final Logger LOG = LoggerFactory.getLogger(Commits.class);

  /** Storage that does not answer must not keep the server from starting. */
  private static final Duration MAX_RECOVERY_WAIT = Duration.ofSeconds(60);

  private static final Executor AFTER_TASKS_HAVE_STOPPED =
      CompletableFuture.delayedExecutor(3, TimeUnit.SECONDS);

  private final Path folder;
  private final Supplier<ExternalCatalog> catalog;
  private final Supplier<Configuration> hadoop;
  private final Locks locks = new Locks();
  private final Versions versions = new Versions();

  /** Undoes its steps when it is closed, or at the next start. */
  public final class Cleanup implements AutoCloseable {
    private final CommitRecord record;
    private final DurableFiles folders;
    private boolean repeats;

    private Cleanup(CommitRecord record, DurableFiles folders) {
      this.record = record;
      this.folders = folders;
    }

    /**
     * Keeps the record for a few seconds after closing, and then undoes its steps again. The tasks
     * of a failed job take a moment to stop, and may create files meanwhile.
     */
    public void repeatLater() {
      repeats = true;
    }

    @Override
    public void close() {
      cleanUp(
          record, repeats ? () -> record.runSteps(folders, catalog) : settling(record, folders));
      if (repeats) {
        AFTER_TASKS_HAVE_STOPPED.execute(() -> cleanUp(record, settling(record, folders)));
      }
    }
  }

  /**
   * @param folder for the records
   * @param hadoop gives the settings of the calling thread's session
   */
  public Commits(Path folder, Supplier<ExternalCatalog> catalog, Supplier<Configuration> hadoop) {
    this.folder = folder;
    this.catalog = catalog;
    this.hadoop = hadoop;
  }

  public Versions versions() {
    return versions;
  }

  public DurableFiles folders() {
    return new DurableFiles(hadoop.get());
  }

  /** Keeps commits to these {@link LockNames} waiting until it is closed. */
  public Locks.Lock read(Collection<String> places) {
    return locks.acquire(places, false);
  }

  /** Waits until nobody else lists or changes these {@link LockNames}. */
  public Commit begin(Collection<String> places, DurableFiles folders) {
    return new Commit(this, List.copyOf(places), locks.acquire(places, true), folders);
  }

  /** Records how to remove what a write is about to prepare where nobody sees it. */
  public Cleanup cleanUpAfterwards(List<String> places, DurableFiles folders, Step... steps)
      throws IOException {
    CommitRecord record =
        CommitRecord.write(folder, CommitRecord.STAGED, places, List.of(steps), List.of());
    return new Cleanup(record, folders);
  }

  /** Finishes or undoes what the last run of the server has left. Call it before any other. */
  public void recover() throws InterruptedException {
    List<CommitRecord> records = readRecords();
    List<CommitRecord> staged = records.stream().filter(CommitRecord::isStaged).toList();
    List<CommitRecord> begun = records.stream().filter(one -> !one.isStaged()).toList();
    begun.forEach(one -> locks.addAbandoned(one.places(), () -> settle(one, folders())));
    if (records.isEmpty()) {
      return;
    }
    ClassLoader withOperatorsJars = Thread.currentThread().getContextClassLoader();
    Threads.start(
            "hearth-commit-recovery",
            () -> {
              Thread.currentThread().setContextClassLoader(withOperatorsJars);
              begun.forEach(this::recover);
              staged.forEach(one -> cleanUp(one, settling(one, folders())));
            })
        .join(MAX_RECOVERY_WAIT.toMillis());
  }

  private void recover(CommitRecord record) {
    try {
      read(record.places()).close(); // Taking the lock runs the repair.
      LOG.info(
          "{} a change to {} that was cut short",
          record.isCommitted() ? "Finished" : "Undid",
          record.places().get(0));
    } catch (Exception e) {
      LOG.debug("The next query that needs {} tries again", record.places().get(0), e);
    }
  }

  private List<CommitRecord> readRecords() {
    try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
      List<CommitRecord> records = new ArrayList<>();
      for (Path file : files.toList()) {
        switch (MoreFiles.getFileExtension(file)) {
          case CommitRecord.DRAFT -> Files.delete(file);
          case CommitRecord.UNDO, CommitRecord.REDO -> records.add(CommitRecord.read(file));
          case CommitRecord.STAGED -> {
            try {
              records.add(CommitRecord.read(file));
            } catch (StartFailure lostInAPowerFailure) {
              Files.delete(file);
            }
          }
          default -> {}
        }
      }
      return records;
    } catch (IOException e) {
      throw new StartFailure(
          "%s cannot be read (%s). Make it a folder that this user owns.".formatted(folder, e), e);
    }
  }

  CommitRecord record(List<String> places, List<Step> undo, List<Step> redo) throws IOException {
    return CommitRecord.write(folder, CommitRecord.UNDO, places, undo, redo);
  }

  void settle(CommitRecord record, DurableFiles folders) {
    try {
      despiteCancel(settling(record, folders));
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      LOG.error("A change to {} is left half done", record.places().get(0), e);
      throw TableErrors.unfinished(record.places().get(0), record.isCommitted(), e);
    }
  }

  private IORunnable settling(CommitRecord record, DurableFiles folders) {
    return () -> record.settle(folders, catalog);
  }

  private void cleanUp(CommitRecord record, IORunnable work) {
    if (locks.isAbandoned(record.places())) {
      return; // The repair may need what was staged, so that stays until the next start.
    }
    try {
      despiteCancel(work);
    } catch (Exception e) {
      LOG.warn("A write's hidden files stay until the next start", e);
    }
  }

  /** Cancelling a query interrupts its thread, which would fail the file operations here. */
  private static void despiteCancel(IORunnable step) throws IOException {
    // The record may be of another user's write, which this thread only repairs.
    IORunnable work = () -> FileGuard.asServer(step);
    boolean interrupted = Thread.interrupted();
    try {
      work.run();
    } catch (IOException e) {
      interrupted |= Thread.interrupted();
      work.run();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
