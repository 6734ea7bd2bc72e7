package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;

/** What confines a user's work in the JVM, beyond the interceptor and the session extensions. */
public final class AccessHooks {
  public static final Hook LOCAL_FILE =
      new Hook(
          "org.apache.hadoop.fs.RawLocalFileSystem",
          "File pathToFile(Path)",
          "a hand-written Delta log or checkpoint reads and deletes any file of the server's");

  public static final Hook FILE_SYSTEM =
      new Hook(
          "org.apache.hadoop.fs.Path",
          "FileSystem getFileSystem(Configuration)",
          "such a file reads whatever the server's cloud credentials can");

  public static final Hook STATE_FILES =
      new Hook(
          "org.apache.spark.sql.execution.streaming.state.RocksDBCheckpointMetadata$",
          "RocksDBCheckpointMetadata readFromFile(File)",
          "a hand-written RocksDB checkpoint has the state store's maintenance delete any file");

  public static final Hook CATALOG =
      new Hook(
          "org.apache.spark.sql.internal.SharedState",
          "ExternalCatalogWithListener externalCatalog()",
          "nothing says whose tables' folders a user may use. A listener hears of no lookup");

  /** These are checked only where Delta is loaded. */
  public static final class WithDelta {
    public static final Hook CONSTRAINT_CODE =
        new Hook(
            "org.apache.spark.sql.delta.constraints.CheckDeltaInvariant",
            "ExprCode doGenCode(CodegenContext, ExprCode)",
            "the name of a column in a CHECK constraint runs as Java");

    public static final Hook NEW_WRITE =
        new Hook(
            "org.apache.spark.sql.delta.files.TransactionalWrite",
            "DelayedCommitProtocol getCommitter(Path)",
            "a hand-written log's properties name classes and endpoints for the write's Hadoop");

    public static final Hook SIDECAR =
        new Hook(
            "org.apache.spark.sql.delta.actions.SidecarFile",
            "FileStatus toFileStatus(Path)",
            "a hand-written checkpoint shows the statistics of a table that a view hides");

    private WithDelta() {}
  }

  private AccessHooks() {}
}
