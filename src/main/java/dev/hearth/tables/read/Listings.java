package dev.hearth.tables.read;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import com.google.common.collect.MapMaker;
import dev.hearth.catalog.TableFolders;
import dev.hearth.commit.Commits;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.Locks;
import dev.hearth.commit.Versions;
import dev.hearth.connect.cache.PlanFreshness;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.TableHooks;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.NoopCache$;
import org.apache.spark.sql.execution.streaming.runtime.MetadataLogFileIndex;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/** Has each listing of files run between commits, and knows which listings are out of date. */
@Singleton
public final class Listings implements SparkCustomizer, PlanFreshness {
  /** A note on a table in a normalized plan: the tick at which its files were current. */
  static final String AS_OF = "hearth.asOf";

  private static final String GLOB_CHARACTERS = "{}[]*?\\";

  final Commits commits;
  private final Versions versions;

  /** By identity, since Spark takes two listings of one folder for equal. */
  private final Map<FileIndex, Long> listedAt = new MapMaker().weakKeys().makeMap();

  Listings(Commits commits) {
    this.commits = commits;
    this.versions = commits.versions();
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(TableHooks.LIST_FILES, this::list);
    setup.hook(TableHooks.LIST_GLOB, this::listGlob);
    setup.hook(TableHooks.CACHED_RELATION, this::cachedRelation);
    setup.hook(TableHooks.REFRESH, this::refresh);
  }

  @Override
  public boolean hasCurrentDefinitions(LogicalPlan plan) {
    return nodes(plan).stream()
        .flatMap(
            node ->
                node instanceof View view && !view.isTempView()
                    ? Optional.of(view.desc()).stream()
                    : tableOf(node).stream())
        .allMatch(Definitions::isCurrent);
  }

  @Override
  public boolean hasCurrentRows(LogicalPlan key) {
    return nodes(key).stream()
        .flatMap(node -> tableOf(node).stream())
        .allMatch(table -> asOf(table) > versions.lastChange(placeOf(table)));
  }

  /** The earliest tick at which a normalized plan listed files in this folder, if it reads any. */
  public Optional<Long> firstRead(LogicalPlan plan, Path folder) {
    List<Long> ticks = new ArrayList<>();
    String place = LockNames.of(folder);
    for (LogicalPlan node : nodes(plan)) {
      if (node instanceof LogicalRelation read
          && read.relation() instanceof HadoopFsRelation files
          && places(files.location().rootPaths()).stream()
              .anyMatch(one -> LockNames.overlap(one, place))) {
        ticks.add(
            tableOf(node).map(Listings::asOf).orElseGet(() -> listedAt.get(files.location())));
      }
    }
    return ticks.stream().filter(Objects::nonNull).min(Long::compare);
  }

  /** A table of plain files, in a batch query. Delta and its kin keep their own reads fresh. */
  static Optional<CatalogTable> tableOf(LogicalPlan node) {
    return node instanceof LogicalRelation read
            && !read.isStreaming()
            && read.catalogTable().isDefined()
            && read.catalogTable().get().storage().locationUri().isDefined()
            && !read.catalogTable().get().provider().contains("hive")
            && read.relation() instanceof HadoopFsRelation files
            && (files.location() instanceof InMemoryFileIndex
                || files.location() instanceof CatalogFileIndex
                || files.location() instanceof MetadataLogFileIndex)
        ? Optional.of(read.catalogTable().get())
        : Optional.empty();
  }

  /** A table's location may be a glob. */
  static String placeOf(CatalogTable table) {
    return LockNames.of(beforeGlob(TableFolders.root(table)));
  }

  /** Negative if it is unknown. */
  long listedAt(FileIndex index) {
    return listedAt.getOrDefault(index, -1L);
  }

  /** Runs a listing between commits, and notes when. */
  <T extends FileIndex> T listing(List<String> places, Supplier<T> list) {
    try (Locks.Lock unused = commits.read(places)) {
      long tick = versions.tick(); // A stream's batch takes no lock, so this must come first.
      T index = list.get();
      listedAt.put(index, tick);
      return index;
    }
  }

  private static long asOf(CatalogTable table) {
    return Long.parseLong(table.ignoredProperties().getOrElse(AS_OF, () -> "-1"));
  }

  private @Nullable Object list(Call call) {
    InMemoryFileIndex index = call.self();
    listing(
        places(index.rootPaths()),
        () -> {
          call.proceed();
          return index;
        });
    return null;
  }

  /** Spark has expanded the globs already, but a commit may have come since. */
  private Object listGlob(Call call) {
    DataSource source = call.self();
    List<String> given = new ArrayList<>(asJava(source.paths()));
    asJava(source.options())
        .forEach(
            (key, value) -> {
              if (key.equalsIgnoreCase("path")) {
                given.add(value);
              }
            });
    List<String> places =
        given.stream()
            .filter(path -> source.globPaths() && StringUtils.containsAny(path, GLOB_CHARACTERS))
            .map(path -> LockNames.of(beforeGlob(new Path(path))))
            .toList();
    return places.isEmpty()
        ? index(source, call.argument(0))
        : listing(places, () -> index(source, TableHooks.EXPAND_GLOBS.call(source, false, false)));
  }

  /** Spark would also keep each listing in a cache that nothing reads again, up to 250 MB. */
  private static FileIndex index(DataSource source, Seq<Path> paths) {
    return new InMemoryFileIndex(
        source.sparkSession(),
        paths,
        source.options(),
        source.userSpecifiedSchema(),
        NoopCache$.MODULE$,
        Option.empty(),
        Option.empty());
  }

  private @Nullable Object cachedRelation(Call call) {
    LogicalPlan cached = call.proceed();
    return cached == null || hasCurrentDefinitions(cached) ? cached : null;
  }

  /** What one session refreshes, all see. */
  private @Nullable Object refresh(Call call) {
    tableOf(call.self()).ifPresent(table -> versions.changed(placeOf(table)));
    return call.proceed();
  }

  private static Path beforeGlob(Path path) {
    Path folder = path;
    while (StringUtils.containsAny(folder.toUri().getPath(), GLOB_CHARACTERS)) {
      folder = folder.getParent();
    }
    return folder;
  }

  private static List<String> places(Seq<Path> folders) {
    return asJava(folders).stream().map(LockNames::of).toList();
  }

  private static List<LogicalPlan> nodes(LogicalPlan plan) {
    List<LogicalPlan> nodes = new ArrayList<>();
    plan.foreachWithSubqueries(
        node -> {
          nodes.add(node);
          return BoxedUnit.UNIT;
        });
    return nodes;
  }
}
