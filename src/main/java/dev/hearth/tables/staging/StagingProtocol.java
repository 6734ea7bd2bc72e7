package dev.hearth.tables.staging;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.hearth.common.ErrorCondition;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.FileNameSpec;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Has each task write into one folder that belongs to the job, and tell the driver what it wrote.
 * Spark's protocol shares {@code _temporary} among all jobs on a table, and publishes whatever it
 * finds there.
 */
public final class StagingProtocol extends FileCommitProtocol implements Serializable {
  /** The driver keeps this in the staging folder for as long as it wants the job's files. */
  public static final String OPEN = "_open";

  private static final long serialVersionUID = 1L;

  private final String jobId;
  private final String folder;

  /** On the driver, those of all tasks. In a task, which has a copy of this object, its own. */
  private final ArrayList<StagedFile> files = new ArrayList<>();

  public StagingProtocol(String jobId, Path folder) {
    this.jobId = jobId;
    this.folder = folder.toString();
  }

  public static RuntimeException notShared(Object folder) {
    return SparkErrors.rethrow(
        SparkErrors.of(
            ErrorCondition.STORAGE_NOT_SHARED,
            ("The server and its executors do not see the same files in %s, so nothing was written."
                    + " The storage must be shared: mount one volume there on all of them, or"
                    + " write to an object store.")
                .formatted(folder)));
  }

  public List<StagedFile> files() {
    return List.copyOf(files);
  }

  @Override
  public void setupJob(JobContext job) {}

  /** Of a task that ran twice, Spark passes on only one attempt's message. */
  @Override
  public void commitJob(JobContext job, Seq<TaskCommitMessage> messages) {
    asJava(messages).forEach(message -> files.addAll(List.of((StagedFile[]) message.obj())));
  }

  @Override
  public void abortJob(JobContext job) {}

  @Override
  public void setupTask(TaskAttemptContext task) {
    files.clear();
    requireOpen(task);
  }

  /** The leading underscore hides the file even from a glob that matches the staging folder. */
  @Override
  public String newTaskTempFile(
      TaskAttemptContext task, Option<String> partition, FileNameSpec spec) {
    requireOpen(task); // Or a task whose job has ended would make the folder again.
    String name =
        String.format(
            Locale.ROOT,
            "%s%s-%05d-%s%s",
            spec.prefix(),
            task.getConfiguration().get("mapreduce.output.basename", "part"),
            task.getTaskAttemptID().getTaskID().getId(),
            jobId,
            spec.suffix());
    String staged = "_" + task.getTaskAttemptID().getId() + "-" + files.size() + "-" + name;
    files.add(new StagedFile(staged, partition.getOrElse(() -> ""), name));
    return new Path(folder, staged).toString();
  }

  @Override
  public TaskCommitMessage commitTask(TaskAttemptContext task) {
    requireOpen(task);
    return new TaskCommitMessage(files.toArray(StagedFile[]::new));
  }

  /** A task that outlives its cancelled job may have made the folder again. */
  @Override
  public void abortTask(TaskAttemptContext task) {
    try {
      FileSystem storage = storage(task);
      if (!storage.exists(new Path(folder, OPEN))) {
        storage.delete(new Path(folder), true);
      }
    } catch (IOException e) {
      log().warn("Cannot remove {}", folder, e);
    }
  }

  private void requireOpen(TaskAttemptContext task) {
    try {
      if (!storage(task).exists(new Path(folder, OPEN))) {
        throw notShared(new Path(folder).getParent());
      }
    } catch (IOException e) {
      throw SparkErrors.rethrow(e);
    }
  }

  private FileSystem storage(TaskAttemptContext task) throws IOException {
    return new Path(folder).getFileSystem(task.getConfiguration());
  }
}
