package dev.hearth.catalog;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.commit.Commits;
import dev.hearth.commit.LockNames;
import dev.hearth.spark.hooks.SparkErrors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.junit.jupiter.api.Test;

class LeftFoldersTest {
  private final Path folder = new Path("file:/ada's warehouse/sales");
  private final Commits commits =
      new Commits(java.nio.file.Path.of("unused"), () -> null, Configuration::new);

  @Test
  void aFolderThatWasThereBeforeGetsTheAdvice() {
    commitToTheFolder();
    assertThatThrownBy(() -> findTheFolderAfter(() -> {})).hasMessageContaining("MSCK REPAIR");
  }

  @Test
  void aFolderFromACommitDuringTheRequestIsAConflict() {
    assertThatThrownBy(() -> findTheFolderAfter(this::commitToTheFolder))
        .hasMessageContaining("TABLE_CHANGED")
        .hasMessageNotContaining("move the folder");
  }

  private void commitToTheFolder() {
    commits.versions().changed(LockNames.of(folder));
  }

  private void findTheFolderAfter(Runnable meanwhile) {
    new LeftFolders(commits)
        .around(
            null,
            () -> {
              meanwhile.run();
              throw SparkErrors.rethrow(
                  QueryExecutionErrors.locationAlreadyExists(new TableIdentifier("sales"), folder));
            });
  }
}
