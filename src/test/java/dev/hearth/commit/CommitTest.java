package dev.hearth.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hearth.common.StartFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IORunnable;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitTest {
  private static final List<String> OLD = List.of("staged", "table", "table/old");
  private static final List<String> NEW = List.of("table", "table/p=1", "table/p=1/new");

  @TempDir Path data;
  @TempDir Path records;
  private Commits commits;
  private List<String> table;

  @BeforeEach
  void oneOldFileAndOneStaged() throws Exception {
    Files.createFile(Files.createDirectory(data.resolve("table")).resolve("old"));
    Files.createFile(data.resolve("staged"));
    table = List.of(LockNames.of(path("table")));
    start();
  }

  private void start() throws InterruptedException {
    commits = new Commits(records, this::catalogThatIsDown, Configuration::new);
    commits.recover();
  }

  @Test
  void whatALateTaskWritesIsRemovedAfterACrash() throws Exception {
    try (Commits.Cleanup cleanup =
        commits.cleanUpAfterwards(table, commits.folders(), Step.Delete.of(path("staged")))) {
      cleanup.repeatLater();
    }
    assertThat(data.resolve("staged")).doesNotExist();
    Files.createFile(data.resolve("staged"));

    start();

    assertThat(data.resolve("staged")).doesNotExist();
    assertThat(records).isEmptyDirectory();
  }

  @Test
  void aCommitMakesItsChangeAndDatesIt() throws IOException {
    long before = commits.versions().tick();
    overwrite(() -> {});

    assertThat(files()).isEqualTo(NEW);
    assertThat(records).isEmptyDirectory();
    assertThat(commits.versions().lastRemoval(LockNames.of(path("table/p=2"))))
        .isGreaterThan(before);
    assertThat(commits.versions().lastChange(LockNames.of(path("")))).isGreaterThan(before);
    assertThat(commits.versions().lastChange(LockNames.of(path("table2")))).isLessThan(before);
  }

  @Test
  void aCancelBeforeTheCommitUndoesAll() throws IOException {
    assertThatThrownBy(() -> overwrite(Thread.currentThread()::interrupt))
        .isInstanceOf(IOException.class);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(files()).isEqualTo(OLD);
    assertThat(records).isEmptyDirectory();
  }

  /** The record's text is version 1 of a stored format. */
  @ParameterizedTest
  @ValueSource(strings = {"undo", "redo"})
  void aStartUndoesOrFinishesWhatACrashHasLeftAsOftenAsItTakes(String state) throws Exception {
    FileUtils.moveFile(data.resolve("staged").toFile(), data.resolve("table/p=1/new").toFile());
    String record =
        """
        {"version": 1, "places": ["file:DATA/table"],
         "undo": [{"step": "move", "from": "DATA/table/p=1/new", "to": "DATA/staged"},
                  {"step": "deleteIfEmpty", "path": "DATA/table/p=1"}],
         "redo": [{"step": "delete", "path": "DATA/table/old"}]}""";
    for (int crash = 0; crash < 2; crash++) {
      Files.writeString(records.resolve("a." + state), record.replace("DATA", data.toString()));
      Files.writeString(records.resolve("b.new"), "{\"vers");
      Files.writeString(records.resolve("c.staged"), "");
      start();

      assertThat(files()).isEqualTo(state.equals("undo") ? OLD : NEW);
      assertThat(records).isEmptyDirectory();
    }
  }

  @Test
  void aRecordOfANewerReleaseStopsTheStart() throws IOException {
    Files.writeString(
        records.resolve("a.redo"), "{\"version\": 2, \"places\": [], \"undo\": [], \"redo\": []}");
    assertThatThrownBy(this::start).isInstanceOf(StartFailure.class).hasMessageContaining("a.redo");
  }

  @Test
  void nobodyReadsAChangeThatCouldNotBeFinished() throws IOException {
    Files.createFile(data.resolve("table/other"));
    try (Commit commit = commits.begin(table, commits.folders())) {
      commit.afterCommit(Step.Delete.of(path("table/old")));
      commit.afterCommit(
          new Step.Move(path("table/other").toString(), path("staged/other").toString()));
      assertThatThrownBy(commit::apply).hasMessageContaining("must not be repeated");
    }
    assertThatThrownBy(() -> commits.read(table)).hasMessageContaining("COMMIT_UNFINISHED");
    commits.read(List.of(LockNames.of(path("table2")))).close();

    Files.delete(data.resolve("staged"));
    commits.read(table).close();
    assertThat(files()).containsExactly("staged", "staged/other", "table");
    assertThat(records).isEmptyDirectory();
  }

  @Test
  void aListingThroughALinkWaitsForTheCommit(@TempDir Path links) throws Exception {
    Path link = Files.createSymbolicLink(links.resolve("link"), data.resolve("table"));
    FutureTask<List<String>> listing =
        new FutureTask<>(
            () -> {
              var partition = new org.apache.hadoop.fs.Path(link.resolve("p=1").toUri());
              try (var unused = commits.read(List.of(LockNames.of(partition)))) {
                return files();
              }
            });
    Thread reader = new Thread(listing);
    overwrite(
        () -> {
          reader.start();
          await().until(() -> reader.getState() == Thread.State.TIMED_WAITING);
          commits.read(table).close(); // Its own lock does not stop a thread.
        });

    assertThat(listing.get(10, TimeUnit.SECONDS)).isEqualTo(NEW);
  }

  private void overwrite(IORunnable halfway) throws IOException {
    try (Commit commit = commits.begin(table, commits.folders())) {
      commit.move(path("staged"), path("table/p=1/new"));
      commit.action(halfway);
      commit.afterCommit(Step.Delete.of(path("table/old")));
      commit.removesRowsFrom(path("table"));
      commit.apply();
    }
  }

  private ExternalCatalog catalogThatIsDown() {
    throw new IllegalStateException("A change to files alone must not open the metastore");
  }

  private org.apache.hadoop.fs.Path path(String name) {
    return new org.apache.hadoop.fs.Path("file:" + data.resolve(name));
  }

  private List<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(data)) {
      return all.skip(1).map(one -> data.relativize(one).toString()).sorted().toList();
    }
  }
}
