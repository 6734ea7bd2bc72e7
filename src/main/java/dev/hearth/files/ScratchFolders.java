package dev.hearth.files;

import dev.hearth.common.StartFailure;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.util.ShutdownHookManager;
import org.apache.spark.util.Utils;
import org.apache.spark.util.Utils$;

/** Marks this server's scratch folders, and removes those of servers that crashed. */
@Singleton
final class ScratchFolders implements SparkCustomizer {
  private static final String TEMPORARY = "java.io.tmpdir";

  private final OwnedFolders folders = new OwnedFolders();

  /**
   * Gives the server a temporary folder of its own, just before Spark is set up. Spark and its
   * libraries leave uploads, native code and more in there, under names that anybody might use.
   *
   * <p>Quarkus's vertx-cache lies outside this folder, so a crash can leave a copy of the console's
   * files in the shared one.
   */
  void enterTemporaryFolder(@Observes @Priority(8000) StartupEvent event) {
    Path shared = Path.of(System.getProperty(TEMPORARY)).toAbsolutePath();
    folders.removeAbandoned(shared);
    Path own;
    try {
      own = Files.createTempDirectory(Files.createDirectories(shared), "hearth-");
    } catch (IOException e) {
      throw new StartFailure(
          "The temporary folder %s cannot be written (%s). Name one that can in HEARTH_JAVA_OPTS=-D%s=FOLDER."
              .formatted(shared, e.getClass().getSimpleName(), TEMPORARY),
          e);
    }
    folders.claim(own);
    System.setProperty(TEMPORARY, own.toString());
  }

  /** Removes crashed servers' folders before Spark starts, since it may need the room. */
  @Override
  public void customize(SparkSetup setup) {
    // No sooner, because loading Spark's classes fixes the host name that the engine has to choose.
    ShutdownHookManager.registerShutdownDeleteDir(new File(System.getProperty(TEMPORARY)));
    SparkConf conf = new SparkConf(false);
    setup.get("spark.local.dir").ifPresent(folder -> conf.set("spark.local.dir", folder));
    for (String parent : Utils.getConfiguredLocalDirs(conf)) {
      folders.removeAbandoned(Path.of(parent));
    }
  }

  /** Spark makes two folders in each local one. Hearth's own scratch files are inside those. */
  void claimSparkFolders(@Observes @Priority(0) EngineStarted event) {
    SparkEnv spark = SparkEnv.get();
    for (String folder : Utils$.MODULE$.getOrCreateLocalRootDirs(spark.conf())) {
      folders.claim(Path.of(folder));
    }
    for (File folder : spark.blockManager().diskBlockManager().localDirs()) {
      folders.claim(folder.toPath());
    }
  }
}
