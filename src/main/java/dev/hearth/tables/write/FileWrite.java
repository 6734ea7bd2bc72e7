package dev.hearth.tables.write;

import static scala.jdk.javaapi.CollectionConverters.asScala;

import dev.hearth.catalog.TableFolders;
import dev.hearth.commit.Commit;
import dev.hearth.commit.Commits;
import dev.hearth.commit.DurableFiles;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.Step;
import dev.hearth.commit.TableErrors;
import dev.hearth.commit.Versions;
import dev.hearth.tables.staging.StagedFile;
import dev.hearth.tables.staging.StagingProtocol;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileFormatWriter;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.WriteJobStatsTracker;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.SchemaUtils;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Map$;

/**
 * One write to a table or a path. Its tasks write into a hidden staging folder, with no lock held.
 * Then one commit moves their files in, and deletes what an overwrite replaces. Spark's own command
 * deletes before it writes, and changes the catalog after it has moved the files.
 */
final class FileWrite {
  private final Writes writes;
  private final SparkSession session;
  private final InsertIntoHadoopFsRelationCommand command;
  private final Configuration hadoop;
  private final DurableFiles folders;
  private final Path root;
  private final @Nullable CatalogTable table;
  private final Destination destination;
  private final String jobId = UUID.randomUUID().toString();

  FileWrite(Writes writes, SparkSession session, InsertIntoHadoopFsRelationCommand command)
      throws IOException {
    this.writes = writes;
    this.session = session;
    this.command = command;
    this.hadoop = session.sessionState().newHadoopConfWithOptions(command.options());
    this.folders = new DurableFiles(hadoop);
    this.root = folders.fileSystem(command.outputPath()).makeQualified(command.outputPath());
    this.table = command.catalogTable().getOrElse(() -> null);
    this.destination =
        table != null && NewTable.isPlanned(table)
            ? new NewTable(command, table, root, folders)
            : new ExistingFiles(command, table, root, folders);
  }

  void run(SparkPlan rows) throws IOException {
    SQLConf conf = session.sessionState().conf();
    if (!command.fileFormat().allowDuplicatedColumnNames()) {
      SchemaUtils.checkColumnNameDuplication(
          command.outputColumnNames(), conf.caseSensitiveAnalysis());
    }
    if (!conf.allowCollationsInMapKeys()) {
      SchemaUtils.checkNoCollationsInMapKeys(command.query().schema());
    }
    List<String> places = destination.places(List.of());
    try (var unused = writes.commits.read(places)) {
      if (!destination.wantsRows()) {
        return;
      }
    }
    Path staging = new Path(stagingParent(), DurableFiles.HIDDEN + jobId);
    Path open = new Path(staging, StagingProtocol.OPEN);
    try (Commits.Cleanup cleanup =
        writes.commits.cleanUpAfterwards(
            places, folders, Step.Delete.of(open), Step.Delete.of(staging))) {
      folders.create(open);
      List<StagedFile> files = stage(rows, staging, cleanup);
      try (Commit commit = writes.commits.begin(destination.places(files), folders)) {
        if (!destination.wantsRows()) {
          return;
        }
        requireKept(staging);
        Publication publication = new Publication(commit, root, staging, files);
        destination.plan(commit, publication);
        publication.finish(
            hadoop.getBoolean("mapreduce.fileoutputcommitter.marksuccessfuljobs", true)
                && !command.dynamicPartitionOverwrite());
        refuseLostUpdate(publication);
        commit.apply();
      }
    }
    writes.afterCommit(session, root, table, command.fileIndex());
  }

  /**
   * The staging folder lies inside the destination, since the server may not be allowed to write
   * beside it. It lies beside a folder that does not exist yet, which must not appear before its
   * commit. It also lies beside a managed table's folder, which a drop or a rename may take away.
   */
  private Path stagingParent() throws IOException {
    boolean followsItsName =
        table != null
            && TableFolders.isManaged(table)
            && root.getName().equalsIgnoreCase(table.identifier().table());
    if (root.isRoot() || (!followsItsName && folders.isFolder(root))) {
      return root;
    }
    Path parent = root.getParent();
    while (DurableFiles.isLocal(parent) && !folders.exists(parent)) {
      parent = parent.getParent();
    }
    return parent;
  }

  private List<StagedFile> stage(SparkPlan rows, Path staging, Commits.Cleanup cleanup)
      throws IOException {
    StagingProtocol protocol = new StagingProtocol(jobId, staging);
    try {
      FileFormatWriter.write(
          session,
          rows,
          command.fileFormat(),
          protocol,
          new FileFormatWriter.OutputSpec(
              root.toString(), Map$.MODULE$.empty(), command.outputColumns()),
          hadoop,
          command.partitionColumns(),
          command.bucketSpec(),
          asScala(List.<WriteJobStatsTracker>of(command.basicWriteJobStatsTracker(hadoop))).toSeq(),
          command.options(),
          command.staticPartitions().size());
    } catch (Exception e) {
      cleanup.repeatLater();
      if (!(e instanceof InterruptedException)) {
        requireKept(staging);
      }
      throw e;
    }
    if (DurableFiles.isLocal(staging)) {
      for (StagedFile file : protocol.files()) {
        java.nio.file.Path local = DurableFiles.file(new Path(staging, file.stagedName())).toPath();
        DurableFiles.sync(local);
        DurableFiles.sync(local.resolveSibling("." + file.stagedName() + ".crc"));
      }
    }
    return protocol.files();
  }

  private void requireKept(Path staging) throws IOException {
    if (!folders.exists(new Path(staging, StagingProtocol.OPEN))) {
      throw TableErrors.changed(root, "it was removed during this write, so nothing was written.");
    }
  }

  /** Adaptive execution runs a write on a thread of its own, which a cancel does not stop. */
  private @Nullable QueryExecution runningQuery() {
    String id = session.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    QueryExecution query = id == null ? null : SQLExecution.getQueryExecution(Long.parseLong(id));
    if (id != null && query == null) {
      throw new CancellationException("The query has ended, so nothing was written.");
    }
    return query;
  }

  /**
   * For a write that reads its own destination. An overwrite must not delete rows that came after
   * its read, and an append must not bring back rows that were removed after it.
   */
  private void refuseLostUpdate(Publication publication) {
    QueryExecution query = runningQuery();
    Optional<Long> read =
        query == null ? Optional.empty() : writes.listings.firstRead(query.normalized(), root);
    if (read.isEmpty()) {
      return;
    }
    Versions versions = writes.commits.versions();
    long last =
        publication.replaced().stream()
            .mapToLong(folder -> versions.lastChange(LockNames.of(folder)))
            .max()
            .orElseGet(() -> versions.lastRemoval(LockNames.of(root)));
    if (last > read.get()) {
      throw TableErrors.changed(
          table == null ? root : table.identifier(),
          "another write came after this one had read it, so nothing was written. Read it again,"
              + " and repeat the write.");
    }
  }
}
