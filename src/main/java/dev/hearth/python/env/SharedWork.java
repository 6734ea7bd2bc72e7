package dev.hearth.python.env;

import com.google.common.base.Throwables;
import dev.hearth.common.Threads;
import dev.hearth.common.Wait;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Runs one job per key for all concurrent callers, and interrupts it when the last one leaves. */
final class SharedWork<V> {
  private final Map<String, Job> jobs = new HashMap<>();

  private final class Job extends FutureTask<V> {
    private int waiting;

    Job(Callable<V> work) {
      super(work);
    }
  }

  V get(String key, Callable<V> work) throws IOException, InterruptedException {
    Job job = join(key, work);
    try (Wait unused = PythonEnvironments.beginWait()) {
      return job.get();
    } catch (ExecutionException e) {
      Throwable cause = Throwables.getCausalChain(e).get(1);
      throw new IOException(cause instanceof BuildFailure ? cause.getMessage() : "" + cause, cause);
    } finally {
      leave(key, job);
    }
  }

  private synchronized Job join(String key, Callable<V> work) {
    Job job = jobs.get(key);
    if (job == null || job.isDone()) {
      job = new Job(work);
      Threads.start("hearth-environment-build", job);
      jobs.put(key, job);
    }
    job.waiting++;
    return job;
  }

  private synchronized void leave(String key, Job job) {
    if (--job.waiting == 0) {
      jobs.remove(key, job);
      job.cancel(true);
    }
  }
}
