package dev.hearth.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import dev.hearth.catalog.metastore.DerbyMetastore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogDatabase;
import org.apache.spark.sql.catalyst.catalog.CatalogFunction;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.FunctionResource;
import org.apache.spark.sql.catalyst.catalog.FunctionResourceType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Option;
import scala.collection.immutable.Seq;

class DurableCatalogTest {
  @TempDir Path data;
  private DerbyMetastore derby;
  private DurableCatalog catalog;

  @BeforeEach
  void open() {
    System.getProperties().putIfAbsent("derby.stream.error.file", "target/derby.log");
    SparkConf conf = new SparkConf(false).set("spark.sql.warehouse.dir", "file:" + data + "/w");
    derby = new DerbyMetastore(data.resolve("metastore/db"));
    catalog = new DurableCatalog(derby, conf, new Configuration());
  }

  @AfterEach
  void close() {
    derby.close();
  }

  private void restart() {
    close();
    open();
  }

  @Test
  void nothingIsCreatedUntilSomethingIsSaved() {
    derby.openAhead();
    assertThat(asJava(catalog.listTables("default"))).isEmpty();
    assertThat(catalog.databaseExists("other")).isFalse();
    catalog.dropTable("default", "none", true, false);

    assertThat(data.resolve("metastore")).doesNotExist();
  }

  @Test
  void whatWasSavedComesBackAndWhatWasRefusedDoesNot() {
    catalog.createDatabase(database("Shop"), false);
    catalog.createTable(table("Shop", "Sales"), false);
    List<CatalogTablePartition> partitions =
        IntStream.range(0, 250).mapToObj(day -> partition(day + " ")).toList();
    catalog.createPartitions("Shop", "Sales", seq(partitions), false);
    catalog.renameTable("Shop", "Sales", "Sold");
    FunctionResource jar = new FunctionResource(FunctionResourceType.fromString("jar"), "a.jar");
    CatalogFunction function =
        new CatalogFunction(
            new FunctionIdentifier("Größe ", Option.apply("Shop")), "A", seq(List.of(jar)));
    catalog.createFunction("Shop", function);
    CatalogTable table = catalog.getTable("Shop", "Sold");
    var stored = asJava(catalog.listPartitions("Shop", "Sold", Option.empty()));

    String tooLong = "d".repeat(129);
    assertThatThrownBy(() -> catalog.createDatabase(database(tooLong), false))
        .hasMessageContainingAll("METASTORE_FAILED", "128");
    assertThat(catalog.databaseExists(tooLong)).isFalse();

    restart();
    assertThat(catalog.getTable("Shop", "Sold")).isEqualTo(table);
    assertThat(asJava(catalog.listPartitions("Shop", "Sold", Option.empty())))
        .containsExactlyInAnyOrderElementsOf(stored);
    assertThat(catalog.getFunction("Shop", "Größe ")).isEqualTo(function);

    // As when its query is cancelled.
    Thread.currentThread().interrupt();
    catalog.alterDatabase(database("Shop"));
    assertThat(Thread.interrupted()).isTrue();
    catalog.dropDatabase("Shop", false, true);
    restart();
    assertThat(asJava(catalog.listDatabases())).containsExactly("default");
  }

  @Test
  void aRefusedRenamingLeavesTheFilesWhereTheTableIs() throws IOException {
    catalog.createTable(table("default", "sales"), false);
    catalog.createPartitions("default", "sales", seq(List.of(partition("1"))), false);
    Path rows = Files.createFile(data.resolve("w/sales/Day=1/rows"));

    assertThatThrownBy(() -> catalog.renameTable("default", "sales", "T".repeat(100)))
        .hasMessageContaining("METASTORE_FAILED");

    assertThat(asJava(catalog.listTables("default"))).containsExactly("sales");
    assertThat(rows).exists();

    var one = seq(List.of(map(Map.of("Day", "1"))));
    catalog.renamePartitions("default", "sales", one, seq(List.of(map(Map.of("Day", "2")))));
    // Now the metastore refuses every change.
    derby.close();
    var two = seq(List.of(map(Map.of("Day", "2"))));
    assertThatThrownBy(() -> catalog.renamePartitions("default", "sales", two, one))
        .isInstanceOf(RejectedExecutionException.class);
    open();

    assertThat(asJava(catalog.listPartitionNames("default", "sales", Option.empty())))
        .containsExactly("Day=2");
    assertThat(data.resolve("w/sales/Day=2/rows")).exists();
  }

  private CatalogDatabase database(String name) {
    return new CatalogDatabase(name, "", data.resolve(name).toUri(), map(Map.of()));
  }

  private static CatalogTable table(String database, String name) {
    return new CatalogTable(
        new TableIdentifier(name, Option.apply(database)),
        CatalogTableType.MANAGED(),
        CatalogStorageFormat.empty(),
        new StructType().add("id", "int").add("Day", "string"),
        Option.apply("parquet"),
        seq(List.of("Day")),
        Option.empty(),
        "ada",
        1000,
        0,
        "4.2.0",
        map(Map.of("EXTERNAL", "TRUE", "long", "x".repeat(40_000))),
        Option.empty(),
        Option.empty(),
        Option.empty(),
        Option.empty(),
        seq(List.of()),
        true,
        true,
        map(Map.of()),
        Option.empty(),
        Option.empty());
  }

  private static CatalogTablePartition partition(String day) {
    return new CatalogTablePartition(
        map(Map.of("Day", day)), CatalogStorageFormat.empty(), map(Map.of()), 0, 0, Option.empty());
  }

  private static <T> Seq<T> seq(List<T> list) {
    return asScala(list).toSeq();
  }

  private static scala.collection.immutable.Map<String, String> map(Map<String, String> map) {
    return scala.collection.immutable.Map.from(asScala(map));
  }
}
