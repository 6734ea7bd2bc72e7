package dev.hearth.files;

import dev.hearth.files.executor.Folders;
import dev.hearth.session.snapshot.Uploaded;
import dev.hearth.spark.hooks.Call;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.JobArtifactSet;
import org.apache.spark.JobArtifactState;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.artifact.ArtifactManager;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.internal.SessionResourceLoader;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.concurrent.Map;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Makes SQL's ADD and LIST commands for files, jars and archives apply to one session. In Spark
 * they apply to the whole server.
 */
final class AddedFiles {
  /** The key under which Spark lists the operator's files. */
  static final String OPERATORS = "default";

  private final Uploads uploads;

  AddedFiles(Uploads uploads) {
    this.uploads = uploads;
  }

  Object files(Call call) {
    return visible(call.<SparkContext>self().addedFiles(), kind -> kind != Uploaded.Kind.ARCHIVE);
  }

  Object jars(Call call) {
    return visible(call.<SparkContext>self().addedJars(), kind -> false);
  }

  Object archives(Call call) {
    return visible(
        call.<SparkContext>self().addedArchives(), kind -> kind == Uploaded.Kind.ARCHIVE);
  }

  /** ADD JAR, and a function's USING JAR: the session gets a copy, as if it had uploaded it. */
  @Nullable Object addJar(Call call) throws IOException {
    Option<SparkSession> session = SparkSession.getActiveSession();
    if (session.isEmpty()) {
      return call.proceed();
    }
    ArtifactManager artifacts = session.get().artifactManager();
    URI given = Utils.resolveURI(call.argument(0));
    for (String jar :
        CollectionConverters.asJava(call.<SessionResourceLoader>self().resolveJars(given))) {
      copyJar(Utils.resolveURI(jar), session.get().sparkContext(), artifacts);
    }
    // A function's class is looked up next, through this thread's loader.
    Thread.currentThread().setContextClassLoader(artifacts.classloader());
    return null;
  }

  /**
   * ADD FILE and ADD ARCHIVE. Remote executors fetch a file of the driver's by its bare name, from
   * one table for all sessions, so such a file goes among the session's uploads too.
   */
  @Nullable Object addFile(Call call) throws IOException {
    URI uri = Utils.resolveURI(call.argument(0));
    boolean archive = call.argument(3);
    String folder = archive ? uri.getFragment() : null;
    if (folder != null) {
      Archives.requireFolderOfItsOwn(folder);
    }
    Optional<SessionHolder> holder = uploads.holderOf(owner());
    if (holder.isEmpty()) {
      return call.proceed();
    }
    if (!"file".equals(uri.getScheme()) || !Files.isRegularFile(Path.of(uri.getPath()))) {
      call.proceed();
      uploads.versionsOf(holder.get()).noteAnotherOfSparks();
      return null;
    }
    Path file = Path.of(uri.getPath());
    ArtifactName name =
        new ArtifactName(
            Path.of(archive ? "archives" : "files").resolve(file.getFileName()), folder);
    // A file that cannot be unpacked is refused now, or it would fail each later function.
    Archives.unpackedBytes(name.path(), file, Long.MAX_VALUE / 2);
    uploads.storeCopy(holder.get(), name, file, uri.toString());
    return null;
  }

  /**
   * Selects the operator's entries and the current session's from Spark's table of all sessions.
   */
  private Object visible(
      Map<String, Map<String, Object>> bySession, Predicate<Uploaded.Kind> listed) {
    java.util.Map<String, Object> visible = new java.util.HashMap<>();
    for (String owner : List.of(OPERATORS, owner())) {
      Option<Map<String, Object>> entries = bySession.get(owner);
      if (entries.isDefined()) {
        visible.putAll(CollectionConverters.asJava(entries.get()));
      }
    }
    uploads.of(owner()).uploads().stream()
        .filter(upload -> listed.test(upload.kind()))
        .forEach(upload -> visible.put(upload.listedAs(), 0L));
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(visible));
  }

  /** The UUID of the session that this thread works for, or an empty string. */
  private static String owner() {
    Option<JobArtifactState> session = JobArtifactSet.getCurrentJobArtifactState();
    return session.isEmpty() ? "" : session.get().uuid();
  }

  private void copyJar(URI jar, SparkContext context, ArtifactManager artifacts)
      throws IOException {
    if ("file".equals(jar.getScheme()) && !Files.isRegularFile(Path.of(jar.getPath()))) {
      throw new IllegalArgumentException(
          "The server has no file %s. To send a jar from the client, use addArtifact."
              .formatted(jar.getPath()));
    }
    File folder = Utils.createDirectory(System.getProperty("java.io.tmpdir"), "jar");
    try {
      File copy =
          Utils.fetchFile(
              jar.toString(),
              folder,
              context.conf(),
              context.hadoopConfiguration(),
              0,
              false,
              false);
      Path name = Path.of("jars", copy.getName());
      Optional<SessionHolder> holder = uploads.holderOf(artifacts.state().uuid());
      if (holder.isPresent()) {
        uploads.store(holder.get(), new ArtifactName(name, null), copy.toPath(), null);
      } else {
        artifacts.addArtifact(name, copy.toPath(), Option.empty(), true);
      }
    } finally {
      Folders.delete(folder);
    }
  }
}
