package dev.hearth.commit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.io.MoreFiles;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.JsonBinding;
import dev.hearth.common.StartFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;

/**
 * A change in progress, as a JSON file in the data folder's {@code commits}. The file's extension
 * is the change's state, so renaming {@code .undo} to {@code .redo} is the moment of the commit.
 */
final class CommitRecord {
  /** Tasks are writing files that nobody sees yet. */
  static final String STAGED = "staged";

  static final String UNDO = "undo";
  static final String REDO = "redo";

  /** Not yet written in full, so its change has not begun. */
  static final String DRAFT = "new";

  private static final int VERSION = 1;

  /**
   * @param places what the change is to
   * @param undo takes the change back, in this order
   * @param redo finishes it once it is committed
   */
  record Content(int version, List<String> places, List<Step> undo, List<Step> redo) {}

  private final Content content;
  private Path file;

  private CommitRecord(Path file, Content content) {
    this.file = file;
    this.content = content;
  }

  /** A staged record is not synced, since losing it costs only disk space. */
  static CommitRecord write(
      Path folder, String state, List<String> places, List<Step> undo, List<Step> redo)
      throws IOException {
    CommitRecord record =
        new CommitRecord(
            folder.resolve(UUID.randomUUID() + "." + DRAFT),
            new Content(VERSION, places, undo, redo));
    try {
      Files.write(record.file, JsonBinding.tree(record.content).toString().getBytes(UTF_8));
      if (state.equals(STAGED)) {
        record.rename(state);
      } else {
        DurableFiles.sync(record.file);
        record.rename(state);
        record.sync();
      }
      return record;
    } catch (IOException e) {
      Files.deleteIfExists(record.file);
      throw e;
    }
  }

  static CommitRecord read(Path file) throws IOException {
    try {
      Content content = JsonBinding.read(Files.readAllBytes(file), Content.class);
      if (content.version() != VERSION) {
        throw new InvalidFieldException("version", "must be " + VERSION);
      }
      return new CommitRecord(file, content);
    } catch (InvalidFieldException e) {
      throw new StartFailure(
          ("%s is damaged, or a newer Hearth wrote it (%s). Run that Hearth, or delete the file"
                  + " and check by hand the table that was being changed.")
              .formatted(file, e.getMessage()),
          e);
    }
  }

  List<String> places() {
    return content.places();
  }

  boolean isStaged() {
    return MoreFiles.getFileExtension(file).equals(STAGED);
  }

  boolean isCommitted() {
    return MoreFiles.getFileExtension(file).equals(REDO);
  }

  void commit() throws IOException {
    rename(REDO);
  }

  /** Finishes a committed change, or undoes any other. Then the record is deleted. */
  void settle(DurableFiles folders, Supplier<ExternalCatalog> catalog) throws IOException {
    runSteps(folders, catalog);
    if (isStaged()) {
      Files.deleteIfExists(file);
    } else {
      folders.sync();
      Files.deleteIfExists(file);
      sync();
    }
  }

  void runSteps(DurableFiles folders, Supplier<ExternalCatalog> catalog) throws IOException {
    List<Step> steps = isCommitted() ? content.redo() : content.undo();
    if (isCommitted() && !steps.isEmpty()) {
      sync(); // The rename to .redo must be on disk before anything is deleted.
    }
    for (Step step : steps) {
      step.run(folders, catalog);
    }
  }

  private void rename(String state) throws IOException {
    Path renamed = file.resolveSibling(MoreFiles.getNameWithoutExtension(file) + "." + state);
    file = Files.move(file, renamed, ATOMIC_MOVE);
  }

  private void sync() throws IOException {
    DurableFiles.sync(file.resolveSibling(""));
  }
}
