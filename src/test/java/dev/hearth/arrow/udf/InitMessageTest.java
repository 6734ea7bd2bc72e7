package dev.hearth.arrow.udf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.ChunkBuilder;
import dev.hearth.arrow.column.Layout;
import io.quarkus.test.junit.QuarkusTest;
import java.io.DataOutputStream;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.python.PythonWorkerUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** A writer that disagrees with a real worker fails its task, and does not hang. */
@QuarkusTest
@Timeout(60)
class InitMessageTest extends InASession {
  private static PythonUdfs udfs;

  private enum Fault {
    NONE,
    SCHEMA_BEFORE_THE_UDFS,
    TOO_MUCH
  }

  @BeforeAll
  static void pickle() throws Exception {
    udfs = new PythonUdfs();
  }

  @Test
  void aFaithfulWriterGetsItsResult() {
    assertThat(runTask(Fault.NONE)).isEqualTo(42);
  }

  @Test
  void theSchemaInFrontOfTheUdfList() {
    assertThatThrownBy(() -> runTask(Fault.SCHEMA_BEFORE_THE_UDFS))
        .hasMessageFindingMatch(
            "EOFError: .*read \\d+ bytes after \\d+ bytes of an init message of \\d+ bytes");
  }

  @Test
  void moreThanTheWorkerReads() {
    assertThatThrownBy(() -> runTask(Fault.TOO_MUCH))
        .hasMessageFindingMatch(
            "ProtocolError: .*read \\d+ bytes of an init message of \\d+ bytes, and left 9 unread");
  }

  private static long runTask(Fault fault) {
    Expression argument = new Literal(41L, DataTypes.LongType);
    PythonUDF udf = (PythonUDF) udfs.get("plus_one").builder(listOf(argument));
    return JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext())
        .parallelize(List.of(fault), 1)
        .map(chosen -> evaluate(udf, chosen))
        .first();
  }

  private static long evaluate(PythonUDF udf, Fault fault) {
    ChunkBuilder arguments = new ChunkBuilder(List.of(Layout.of(DataTypes.LongType)), 1);
    arguments.append(new GenericInternalRow(new Object[] {41L}));
    List<Chunk> batches = List.of(arguments.build());
    Map<String, SQLMetric> metrics = Map$.MODULE$.empty();
    for (String name : List.of("pythonDataSent", "pythonDataReceived", "pythonNumRowsReceived")) {
      metrics = metrics.updated(name, new SQLMetric("sum", 0));
    }
    RunnerSettings settings =
        new RunnerSettings(
            udf.evalType(),
            "UTC",
            false,
            Map$.MODULE$.empty(),
            metrics,
            Option.empty(),
            Option.empty());
    return new FaultyRunner(new UdfCalls(listOf(udf)), settings, batches, fault)
        .start(TaskContext.get())
        .next()
        .column(0)
        .getLong(0);
  }

  private static <T> Seq<T> listOf(T value) {
    return CollectionConverters.asScala(List.of(value)).toList();
  }

  @SuppressWarnings("unchecked")
  private static final class FaultyRunner extends ColumnRunner {
    private final Fault fault;

    FaultyRunner(UdfCalls calls, RunnerSettings settings, List<Chunk> batches, Fault fault) {
      super(calls, settings, batches.iterator());
      this.fault = fault;
    }

    @Override
    public void writeUDF(DataOutputStream out) {
      if (fault == Fault.SCHEMA_BEFORE_THE_UDFS) {
        PythonWorkerUtils.writeUTF(schema().json(), out);
      }
      super.writeUDF(out);
      if (fault == Fault.TOO_MUCH) {
        PythonWorkerUtils.writeUTF("extra", out);
      }
    }
  }
}
