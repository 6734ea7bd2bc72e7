package dev.hearth.arrow.udf;

import dev.hearth.arrow.column.Chunk;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.Iterator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.python.ArrowPythonWithNamedArgumentRunner;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Sends columns to a Python worker.
 *
 * <p>It extends the runner of Spark's row path and replaces only how a batch is written, so the
 * worker gets the same init message on both paths: the input schema in {@code evalConf} under
 * {@code input_type}, and nothing but the UDF list in the command section.
 */
@SuppressWarnings("unchecked") // Scala's forwarders to trait methods return raw types.
class ColumnRunner extends ArrowPythonWithNamedArgumentRunner {
  private final Iterator<Chunk> batches;

  ColumnRunner(UdfCalls calls, RunnerSettings settings, Iterator<Chunk> batches) {
    super(
        calls.functions(),
        settings.evalType(),
        calls.parameters(),
        calls.argumentSchema(),
        settings.timeZone(),
        settings.largeVarTypes(),
        settings.runnerConf(),
        settings.metrics(),
        settings.artifactId(),
        settings.loggingSession());
    this.batches = batches;
  }

  /**
   * Logs under the superclass's name, so that its per-task lines follow Spark's log level and not
   * Hearth's.
   */
  @Override
  public String logName() {
    return ArrowPythonWithNamedArgumentRunner.class.getName();
  }

  /** The worker's results. Each batch is valid until the iterator is used again. */
  Iterator<ColumnarBatch> start(TaskContext task) {
    return CollectionConverters.asJava(
        compute(scala.collection.Iterator.empty(), task.partitionId(), task));
  }

  @Override
  public boolean writeNextBatchToArrowStream(
      VectorSchemaRoot root,
      ArrowStreamWriter writer,
      DataOutputStream out,
      scala.collection.Iterator<scala.collection.Iterator<InternalRow>> noRows) {
    if (!batches.hasNext()) {
      close();
      return false;
    }
    ArrowLoader.load(batches.next(), root);
    int before = out.size();
    try (ArrowRecordBatch batch = new VectorUnloader(root, true, codec(), true).getRecordBatch()) {
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), batch);
    } catch (IOException e) {
      throw SparkErrors.rethrow(e);
    } finally {
      root.clear();
    }
    pythonMetrics().apply("pythonDataSent").add((long) out.size() - before);
    return true;
  }
}
