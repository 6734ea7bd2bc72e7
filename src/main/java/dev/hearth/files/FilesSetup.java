package dev.hearth.files;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.files.executor.ArchiveCopies;
import dev.hearth.files.executor.FilesPlugin;
import dev.hearth.files.executor.TaskOutputs;
import dev.hearth.quotas.Quotas;
import dev.hearth.spark.hooks.inventory.FileHooks;
import dev.hearth.transfer.ClientCopies;
import jakarta.inject.Singleton;

/** Makes each session's files its own, before Spark starts. */
@Singleton
final class FilesSetup implements SparkCustomizer {
  private final Uploads uploads;
  private final Quotas quotas;
  private final ClientCopies copies;

  FilesSetup(Uploads uploads, Quotas quotas, ClientCopies copies) {
    this.uploads = uploads;
    this.quotas = quotas;
    this.copies = copies;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.append("spark.plugins", FilesPlugin.class.getName());
    // Nothing ever removes the second copy of each upload that this cache keeps on executors.
    setup.setDefault("spark.files.useFetchCache", "false");
    // Otherwise a stream that names no checkpoint leaves a temporary one behind when it fails.
    setup.setDefault("spark.sql.streaming.forceDeleteTempCheckpointLocation", "true");

    setup.hook(FileHooks.IS_ISOLATED, call -> true);
    setup.hook(FileHooks.UPLOAD, call -> Upload.begin(call.argument(0), uploads, quotas, copies));
    setup.hook(FileHooks.CLONE_SESSION, uploads::cloneSession);
    setup.hook(FileHooks.CLONE_ARTIFACTS, uploads::cloneArtifacts);
    AddedFiles added = new AddedFiles(uploads);
    setup.hook(FileHooks.ADD_JAR, added::addJar);
    setup.hook(FileHooks.ADD_FILE, added::addFile);
    setup.hook(FileHooks.ALL_FILES, added::files);
    setup.hook(FileHooks.ALL_JARS, added::jars);
    setup.hook(FileHooks.ALL_ARCHIVES, added::archives);
    setup.hook(FileHooks.UNPACK, ArchiveCopies::unpack);
    setup.hook(FileHooks.LOCAL_OUTPUT, TaskOutputs::open);
  }
}
