package dev.hearth.tables.staging;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.spark.Bridge;
import java.io.File;
import java.net.URI;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.spark.sql.execution.streaming.ManifestFileCommitProtocol;
import org.apache.spark.sql.execution.streaming.sinks.SinkFileStatus;
import scala.collection.Seq;

/**
 * Spark's protocol for a stream's files, which commits each batch whole. This one also refuses
 * files that the server cannot see, and tells readers of each batch.
 */
public final class StreamProtocol extends ManifestFileCommitProtocol {
  private static final long serialVersionUID = 1L;

  /** Told on the driver of each batch that is committed. */
  public interface BatchListener {
    void committed(Path folder);
  }

  private final String folder;

  public StreamProtocol(String jobId, String folder) {
    super(jobId, folder);
    this.folder = folder;
  }

  @Override
  public void commitJob(
      JobContext job, scala.collection.immutable.Seq<TaskCommitMessage> messages) {
    for (TaskCommitMessage message : asJava(messages)) {
      for (Object file : asJava((Seq<?>) message.obj())) {
        URI written = ((SinkFileStatus) file).toFileStatus().getPath().toUri();
        if ("file".equals(written.getScheme()) && !new File(written.getPath()).exists()) {
          throw StagingProtocol.notShared(folder);
        }
      }
    }
    super.commitJob(job, messages);
    Bridge.get(BatchListener.class).committed(new Path(folder));
  }
}
