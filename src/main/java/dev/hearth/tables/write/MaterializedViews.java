package dev.hearth.tables.write;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Securables;
import dev.hearth.catalog.TableCopy;
import dev.hearth.commit.TableErrors;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.TableHooks;
import dev.hearth.tables.read.Definitions;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.pipelines.graph.BatchTableWrite;
import org.apache.spark.sql.pipelines.graph.PipelineUpdateContext;
import org.apache.spark.sql.pipelines.graph.PipelinesTableProperties;
import org.apache.spark.sql.pipelines.graph.Table;
import org.apache.spark.sql.pipelines.util.SparkSessionUtils;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.concurrent.ExecutionContext;
import scala.concurrent.Future;
import scala.runtime.BoxedUnit;

/**
 * Refreshes a pipeline's materialized view by replacing its table, rows and columns at once. Spark
 * truncates and alters all of them when the run begins, and appends to each when its turn comes.
 */
@Singleton
final class MaterializedViews implements SparkCustomizer {
  /** Stands for the path of a table that was left as it is, and that its flow must replace. */
  private static final String TO_REPLACE = "hearth:replace";

  private final Writes writes;

  MaterializedViews(Writes writes) {
    this.writes = writes;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(TableHooks.PREPARE_PIPELINE_TABLE, this::prepare);
    setup.hook(TableHooks.RUN_PIPELINE_FLOW, this::run);
  }

  private Object prepare(Call call) {
    Table view = call.argument(1);
    SparkSession session = call.<PipelineUpdateContext>argument(3).spark();
    // Spark alters the table without a command, and so past the check of commands.
    ConfinedUser.of(session)
        .ifPresent(
            user ->
                user.requireWrite(
                    Securables.of(
                        session
                            .sessionState()
                            .catalogManager()
                            .catalog(view.identifier().catalog().get()),
                        Identifier.of(
                            new String[] {view.identifier().database().get()},
                            view.identifier().table()))));
    CatalogTable old =
        view.isStreamingTable()
                || Writes.useSparks(session)
                || !view.identifier().catalog().contains("spark_catalog")
            ? null
            : stored(view).orElse(null);
    if (old == null || !(isDelta(old) || isSameFiles(session, view, old))) {
      return call.proceed();
    }
    return view.copy(
        view.identifier(),
        view.specifiedSchema(),
        view.partitionCols(),
        view.clusterCols(),
        Option.apply(TO_REPLACE),
        view.properties(),
        view.comment(),
        view.origin(),
        false,
        view.format());
  }

  private Object run(Call call) {
    BatchTableWrite flow = call.self();
    // Spark's pool would lend a thread that still has the user and the variables of another run.
    flow.org$apache$spark$sql$pipelines$graph$FlowExecution$_setter_$executionContext_$eq(
        ExecutionContext.fromExecutor(MaterializedViews::startInheritingThread));
    if (!flow.destination().normalizedPath().contains(TO_REPLACE)) {
      return call.proceed();
    }
    Dataset<Row> rows =
        SparkSessionUtils.withSqlConf(
            flow.spark(),
            flow.sqlConf().toSeq(),
            () -> {
              flow.updateContext().flowProgressEventLogger().recordRunning(flow.flow());
              return flow.graph().reanalyzeFlow(flow.flow()).df();
            });
    return Future.apply(
        () ->
            flow.spark()
                .withActive(
                    () -> {
                      replace(flow.spark(), flow.destination(), rows);
                      return BoxedUnit.UNIT;
                    }),
        flow.executionContext());
  }

  private static Optional<CatalogTable> stored(Table view) {
    return Definitions.current(view.identifier().database().get(), view.identifier().table());
  }

  /** Spark refuses other partition columns, before it truncates. */
  private boolean isSameFiles(SparkSession session, Table view, CatalogTable old) {
    return new TableCreation(writes, session).isFiles(old)
        && list(view.partitionCols()).equals(asJava(old.partitionColumnNames()));
  }

  private static boolean isDelta(CatalogTable table) {
    return table.provider().exists("delta"::equalsIgnoreCase);
  }

  private static void startInheritingThread(Runnable work) {
    Thread thread = new Thread(work, "hearth-pipeline-flow");
    thread.setDaemon(true);
    thread.start();
  }

  private void replace(SparkSession session, Table view, Dataset<Row> computed) {
    CatalogTable old =
        stored(view)
            .orElseThrow(
                () -> TableErrors.changed(view.identifier(), "it was dropped or renamed."));
    Dataset<Row> rows =
        view.specifiedSchema().isEmpty() ? computed : computed.to(view.specifiedSchema().get());
    Map<String, String> declared =
        asJava(
            PipelinesTableProperties.validateAndCanonicalize(
                view.properties(), warning -> BoxedUnit.UNIT));
    if (isDelta(old)) {
      replaceDelta(view, rows, declared);
      return;
    }
    Map<String, String> properties = new HashMap<>(asJava(old.properties()));
    properties.putAll(declared);
    CatalogTable table =
        new TableCopy(old)
            .schema(new StructType())
            .properties(TableCopy.toScala(properties))
            .comment(view.comment().orElse(old::comment))
            .build();
    new TableCreation(writes, session).createTable(table, rows.queryExecution().analyzed());
  }

  private static void replaceDelta(Table view, Dataset<Row> rows, Map<String, String> properties) {
    CreateTableWriter<Row> writer = rows.writeTo(view.identifier().quotedString()).using("delta");
    properties.forEach(writer::tableProperty);
    view.comment().foreach(comment -> writer.tableProperty("comment", comment));
    List<Column> partitions =
        list(view.partitionCols()).stream()
            .map(QuotingUtils::quoteIdentifier)
            .map(Column::new)
            .toList();
    if (!partitions.isEmpty()) {
      writer.partitionedBy(
          partitions.get(0), asScala(partitions.subList(1, partitions.size())).toSeq());
    }
    List<String> clusters = list(view.clusterCols());
    if (!clusters.isEmpty()) {
      writer.clusterBy(clusters.get(0), asScala(clusters.subList(1, clusters.size())).toSeq());
    }
    writer.createOrReplace();
  }

  private static List<String> list(Option<Seq<String>> columns) {
    return columns.isEmpty() ? List.of() : asJava(columns.get());
  }
}
