package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateField;
import java.io.OutputStream;
import java.util.Map;
import org.apache.spark.executor.Executor;
import org.apache.spark.rpc.netty.Dispatcher;

/** What keeps a session's files its own, and removes them. */
public final class FileHooks {
  public static final Hook IS_ISOLATED =
      new Hook(
          "org.apache.spark.sql.artifact.ArtifactManager",
          "boolean sessionIsolated()",
          "the Hive catalog, or a session's own conf, shares that session's uploads with everybody");

  public static final Hook UPLOAD =
      new Hook(
          "org.apache.spark.sql.connect.service.SparkConnectService",
          "StreamObserver addArtifacts(StreamObserver)",
          "uploads have no bound. An interceptor cannot tell what an archive unpacks to");

  public static final PrivateField<OutputStream> STAGED_FILE =
      new PrivateField<>(
          "org.apache.spark.sql.connect.service.SparkConnectAddArtifactsHandler$StagedArtifact",
          "OutputStream fileOut",
          "an upload that was cut short stays open, and keeps its room on the disk");

  public static final Hook CLONE_SESSION =
      new Hook(
          "org.apache.spark.sql.connect.service.SparkConnectSessionManager",
          "SessionHolder cloneSession(SessionKey, String, Option)",
          "a client's clone cannot be told from one that Spark makes for itself");

  public static final Hook CLONE_ARTIFACTS =
      new Hook(
          "org.apache.spark.sql.artifact.ArtifactManager",
          "ArtifactManager clone(SparkSession)",
          "each cache() and each stream copies all uploads, and the copies outlive the session");

  public static final Hook ADD_JAR =
      new Hook(
          "org.apache.spark.sql.internal.SessionResourceLoader",
          "void addJar(String)",
          "ADD JAR puts its classes in front of every other session's");

  public static final Hook ADD_FILE =
      new Hook(
          "org.apache.spark.SparkContext",
          "void addFile(String, boolean, boolean, boolean)",
          "on a cluster, only the first session can use a name in ADD FILE or ADD ARCHIVE");

  public static final Hook ALL_FILES =
      new Hook(
          "org.apache.spark.SparkContext",
          "Map allAddedFiles()",
          "LIST FILES, and a job outside any session, get every session's files");

  public static final Hook ALL_JARS =
      new Hook(
          "org.apache.spark.SparkContext",
          "Map allAddedJars()",
          "LIST JARS, and a job outside any session, get every session's jars");

  public static final Hook ALL_ARCHIVES =
      new Hook(
          "org.apache.spark.SparkContext",
          "Map allAddedArchives()",
          "LIST ARCHIVES, and a job outside any session, get every session's archives");

  public static final Hook UNPACK =
      new Hook(
          "org.apache.spark.util.Utils$",
          "void unpack(File, File)",
          "a copy of each archive stays until the JVM exits");

  public static final Hook LOCAL_OUTPUT =
      new Hook(
          "org.apache.hadoop.fs.RawLocalFileSystem",
          "OutputStream createOutputStreamWithMode(Path, boolean, FsPermission)",
          "a write that has filled the disk keeps it full until a garbage collection");

  public static final PrivateField<Dispatcher> DISPATCHER =
      new PrivateField<>(
          "org.apache.spark.rpc.netty.NettyRpcEnv",
          "Dispatcher dispatcher",
          "neither this JVM's executor nor its message loops can be found");

  public static final PrivateField<Map<Object, ?>> ENDPOINTS =
      new PrivateField<>(
          "org.apache.spark.rpc.netty.Dispatcher",
          "ConcurrentMap endpointRefs",
          "an executor keeps an ended session's class loader, and its deleted jars open");

  public static final PrivateField<Executor> LOCAL_EXECUTOR =
      new PrivateField<>(
          "org.apache.spark.scheduler.local.LocalEndpoint",
          "Executor org$apache$spark$scheduler$local$LocalEndpoint$$executor",
          "a local master keeps an ended session's class loader, and its deleted jars open");

  private FileHooks() {}
}
