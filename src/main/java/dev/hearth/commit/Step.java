package dev.hearth.commit;

import static scala.jdk.javaapi.CollectionConverters.asScala;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.jspecify.annotations.Nullable;

/**
 * One step of undoing or finishing a change. A start repeats the steps that a crash cut short, so
 * each must do no harm when it runs again. The names of the steps and their fields are a stored
 * format.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "step")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Step.Delete.class, name = "delete"),
  @JsonSubTypes.Type(value = Step.DeleteIfEmpty.class, name = "deleteIfEmpty"),
  @JsonSubTypes.Type(value = Step.Move.class, name = "move"),
  @JsonSubTypes.Type(value = Step.DropTable.class, name = "dropTable"),
  @JsonSubTypes.Type(value = Step.RenameTable.class, name = "renameTable"),
  @JsonSubTypes.Type(value = Step.DropPartitions.class, name = "dropPartitions"),
  @JsonSubTypes.Type(value = Step.DropDatabase.class, name = "dropDatabase")
})
public sealed interface Step {
  void run(DurableFiles folders, Supplier<ExternalCatalog> catalog) throws IOException;

  record Delete(String path) implements Step {
    public static Delete of(Path path) {
      return new Delete(path.toString());
    }

    @Override
    public void run(DurableFiles folders, Supplier<ExternalCatalog> catalog) throws IOException {
      folders.delete(new Path(path));
    }
  }

  record DeleteIfEmpty(String path) implements Step {
    @Override
    public void run(DurableFiles folders, Supplier<ExternalCatalog> catalog) throws IOException {
      folders.deleteIfEmpty(new Path(path));
    }
  }

  /** An object store moves a folder file by file, so a part of it may be there already. */
  record Move(String from, String to) implements Step {
    @Override
    public void run(DurableFiles folders, Supplier<ExternalCatalog> catalog) throws IOException {
      if (folders.exists(new Path(from))) {
        merge(folders, new Path(from), new Path(to));
      }
    }

    private static void merge(DurableFiles folders, Path from, Path to) throws IOException {
      if (!folders.exists(to)) {
        folders.move(from, to);
        return;
      }
      if (folders.isFolder(from)) {
        for (FileStatus child : folders.list(from)) {
          String name = child.getPath().getName();
          merge(folders, child.getPath(), new Path(to, new Path(null, null, name)));
        }
      }
      folders.delete(from);
    }
  }

  /** Hearth's catalog leaves the files. An operator's own deletes those of a managed table. */
  record DropTable(String database, String table) implements Step {
    @Override
    public void run(DurableFiles folders, Supplier<ExternalCatalog> catalog) {
      if (catalog.get() instanceof CatalogEdits edits) {
        edits.forgetTable(database, table);
      } else {
        catalog.get().dropTable(database, table, true, false);
      }
    }
  }

  /** See {@link CatalogEdits#relabelTable}. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record RenameTable(
      String database,
      String from,
      String to,
      @JsonSetter(nulls = Nulls.SET) @Nullable String folder)
      implements Step {
    @Override
    public void run(DurableFiles folders, Supplier<ExternalCatalog> catalog) {
      ((CatalogEdits) catalog.get()).relabelTable(database, from, to, folder);
    }
  }

  /** Leaves the files. */
  record DropPartitions(String database, String table, List<Map<String, String>> specs)
      implements Step {
    @Override
    public void run(DurableFiles folders, Supplier<ExternalCatalog> catalog) {
      if (catalog.get().tableExists(database, table)) {
        List<scala.collection.immutable.Map<String, String>> converted =
            specs.stream().map(spec -> scala.collection.immutable.Map.from(asScala(spec))).toList();
        catalog
            .get()
            .dropPartitions(database, table, asScala(converted).toSeq(), true, false, true);
      }
    }
  }

  /** With its tables and functions. Leaves the files. */
  record DropDatabase(String database) implements Step {
    @Override
    public void run(DurableFiles folders, Supplier<ExternalCatalog> catalog) {
      ((CatalogEdits) catalog.get()).forgetDatabase(database);
    }
  }
}
