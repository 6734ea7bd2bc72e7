package dev.hearth.tables.write;

import static java.util.Objects.requireNonNull;
import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import dev.hearth.catalog.TableCopy;
import dev.hearth.catalog.TableFolders;
import dev.hearth.commit.Commit;
import dev.hearth.commit.DurableFiles;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.Step;
import dev.hearth.commit.TableErrors;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.tables.read.Definitions;
import dev.hearth.tables.staging.StagedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Map$;

/** A path, or a table that exists: an append, or an overwrite of all or some partitions. */
final class ExistingFiles implements Destination {
  private final InsertIntoHadoopFsRelationCommand command;
  private final @Nullable CatalogTable table;
  private final Path root;
  private final DurableFiles folders;
  private final SaveMode mode;

  /** Whether all under the static partition values goes, and not only the partitions written. */
  private final boolean replacesAllMatching;

  ExistingFiles(
      InsertIntoHadoopFsRelationCommand command,
      @Nullable CatalogTable table,
      Path root,
      DurableFiles folders) {
    this.command = command;
    this.table = table;
    this.root = root;
    this.folders = folders;
    this.mode = command.mode();
    this.replacesAllMatching = mode == SaveMode.Overwrite && !command.dynamicPartitionOverwrite();
  }

  /** An empty value would stand for the partition of the nulls, and replace that. */
  static void requireNoEmptyValue(scala.collection.immutable.Map<String, String> spec) {
    if (asJava(spec).containsValue("")) {
      throw SparkErrors.rethrow(
          QueryCompilationErrors.invalidPartitionSpecError(
              "The spec (%s) contains an empty partition column value".formatted(asJava(spec))));
    }
  }

  /** Plans to add partitions at their default folders. */
  static void addPartitions(
      Commit commit, CatalogTable table, Path root, Collection<String> names) {
    if (names.isEmpty()) {
      return;
    }
    List<CatalogTablePartition> added =
        names.stream()
            .map(
                name ->
                    new CatalogTablePartition(
                        PartitioningUtils.parsePathFragment(name),
                        TableCopy.at(table.storage(), new Path(root, name).toUri()),
                        Map$.MODULE$.empty(),
                        System.currentTimeMillis(),
                        -1,
                        Option.empty()))
            .toList();
    commit.action(
        () ->
            Definitions.catalog()
                .createPartitions(
                    table.database(), table.identifier().table(), asScala(added).toSeq(), true),
        dropping(table, added));
  }

  @Override
  public List<String> places(List<StagedFile> files) {
    if (table == null) {
      return List.of(LockNames.of(root));
    }
    CatalogTable tracked = files.isEmpty() ? null : tracked();
    List<CatalogTablePartition> touched = new ArrayList<>();
    if (tracked != null) {
      touched.addAll(existing(tracked, Publication.partitionsOf(files)).values());
    }
    return TableFolders.places(table, touched);
  }

  @Override
  public boolean wantsRows() throws IOException {
    requireNoEmptyValue(command.staticPartitions());
    if (table != null) {
      Definitions.require(table);
    }
    if (mode == SaveMode.ErrorIfExists && folders.exists(root)) {
      throw SparkErrors.rethrow(QueryCompilationErrors.outputPathAlreadyExistsError(root));
    }
    if (mode == SaveMode.Ignore) {
      return !folders.exists(root);
    }
    boolean replacesAll = replacesAllMatching && command.staticPartitions().isEmpty();
    if (!replacesAll && folders.exists(new Path(root, "_spark_metadata"))) {
      throw TableErrors.wouldLoseRows(
          ("A stream writes to %s, and readers see only the files that it lists in"
                  + " _spark_metadata. Write these rows elsewhere, or have the stream use"
                  + " foreachBatch.")
              .formatted(root));
    }
    CatalogTable tracked = command.ifPartitionNotExists() ? tracked() : null;
    return tracked == null || matching(tracked).isEmpty();
  }

  @Override
  public void plan(Commit commit, Publication publication) throws IOException {
    CatalogTable tracked = tracked();
    Set<String> written = new TreeSet<>(publication.partitions());
    if (written.isEmpty()
        && !command.staticPartitions().isEmpty()
        && command.staticPartitions().size() == command.partitionColumns().size()) {
      written.add(staticPart()); // A partition that is named in full exists even without rows.
    }
    Map<String, CatalogTablePartition> existing =
        tracked == null ? Map.of() : existing(tracked, written);
    Map<String, Path> folderOf = new HashMap<>();
    for (String name : written) {
      CatalogTablePartition known = existing.get(name);
      folderOf.put(
          name, known == null ? Publication.folder(root, name) : new Path(known.location()));
    }
    if (mode == SaveMode.Overwrite) {
      folderOf.values().forEach(publication::replace);
    }
    if (replacesAllMatching) {
      publication.replace(Publication.folder(root, staticPart()));
    }
    publication.publish(folderOf::get);
    if (tracked == null) {
      return;
    }
    for (String name : written) {
      publication.keep(requireNonNull(folderOf.get(name)));
      commit.changes(Publication.folder(root, name)); // Its own folder may lie outside the table's.
    }
    addPartitions(
        commit, tracked, root, written.stream().filter(one -> !existing.containsKey(one)).toList());
    if (replacesAllMatching) {
      List<CatalogTablePartition> gone = new ArrayList<>(matching(tracked));
      gone.removeAll(Set.copyOf(existing.values()));
      gone.forEach(one -> publication.drop(new Path(one.location())));
      if (!gone.isEmpty()) {
        commit.afterCommit(dropping(tracked, gone));
      }
    }
  }

  /** The table as it is now, if the catalog lists its partitions. */
  private @Nullable CatalogTable tracked() {
    CatalogTable now = table == null ? null : Definitions.require(table);
    return now != null
            && now.tracksPartitionsInCatalog()
            && !now.partitionColumnNames().isEmpty()
            && SQLConf.get().manageFilesourcePartitions()
        ? now
        : null;
  }

  private static Map<String, CatalogTablePartition> existing(
      CatalogTable table, Set<String> names) {
    Map<String, CatalogTablePartition> found = new HashMap<>();
    for (String name : names) {
      Definitions.catalog()
          .getPartitionOption(
              table.database(),
              table.identifier().table(),
              PartitioningUtils.parsePathFragment(name))
          .foreach(partition -> found.put(name, partition));
    }
    return found;
  }

  private List<CatalogTablePartition> matching(CatalogTable tracked) {
    return asJava(
        Definitions.catalog()
            .listPartitions(
                tracked.database(),
                tracked.identifier().table(),
                Option.apply(command.staticPartitions())));
  }

  /** The static partition values as a path, such as {@code year=2020}. It may be empty. */
  private String staticPart() {
    StringJoiner part = new StringJoiner("/");
    for (Attribute column : asJava(command.partitionColumns())) {
      command
          .staticPartitions()
          .get(column.name())
          .foreach(
              value -> part.add(ExternalCatalogUtils.getPartitionPathString(column.name(), value)));
    }
    return part.toString();
  }

  private static Step dropping(CatalogTable table, List<CatalogTablePartition> partitions) {
    return new Step.DropPartitions(
        table.database(),
        table.identifier().table(),
        partitions.stream().map(one -> asJava(one.spec())).toList());
  }
}
