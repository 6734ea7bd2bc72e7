package dev.hearth.files;

import dev.hearth.common.Repeater;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.EngineStopping;
import dev.hearth.files.executor.SessionFolders;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.File;
import java.util.List;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkFiles;
import org.apache.spark.sql.artifact.ArtifactManager$;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Removes the files of ended sessions and of failed queries, for as long as Spark runs. */
@Singleton
final class DriverSweeper {
  private final Uploads uploads;
  private @Nullable Repeater sweeper;

  DriverSweeper(Uploads uploads) {
    this.uploads = uploads;
  }

  void start(@Observes EngineStarted event) {
    SparkContext context = SparkContext.getOrCreate();
    FailedShuffles shuffles = new FailedShuffles(context);
    context.addSparkListener(shuffles);
    SessionFolders folders =
        new SessionFolders(
            new File(SparkFiles.getRootDirectory()),
            ArtifactManager$.MODULE$.artifactRootDirectory().toFile());
    sweeper =
        new Repeater(
            "hearth-session-files",
            SessionFolders.SWEEP_PAUSE,
            () -> {
              folders.sweep(uploads);
              uploads.sweep();
              forgetLateUploads(context);
              shuffles.sweep();
            });
  }

  void stop(@Observes EngineStopping event) {
    if (sweeper != null) {
      sweeper.close();
    }
  }

  /** Spark lists what is added while a session closes, and never looks at that session again. */
  private void forgetLateUploads(SparkContext context) {
    for (var list : List.of(context.addedFiles(), context.addedJars(), context.addedArchives())) {
      Set<String> sessions = CollectionConverters.asJava(list).keySet();
      uploads.endedAmong(sessions).stream()
          .filter(session -> !session.equals(AddedFiles.OPERATORS))
          .forEach(sessions::remove);
    }
  }
}
