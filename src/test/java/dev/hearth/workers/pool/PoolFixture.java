package dev.hearth.workers.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hearth.common.SessionId;
import dev.hearth.workers.BaseVariables;
import dev.hearth.workers.StartPath;
import dev.hearth.workers.WorkerConfs;
import dev.hearth.workers.WorkerRequest;
import dev.hearth.workers.WorkerRequests;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.caps.MachineMemory;
import dev.hearth.workers.output.WorkerOutput;
import dev.hearth.workers.process.PythonRuntime;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A pool with real Python processes, under settings that would each need a server. */
@Timeout(60)
abstract class PoolFixture {
  /** A worker module whose task is a line of Python. */
  private static final String SCRIPTED =
      """
      import os, subprocess, sys, time
      def main(infile, outfile):
          exec(infile.readline(), globals())
          outfile.write(b".")
      """;

  /** It is on the workers' PYTHONPATH, and stands in for the root that holds /proc. */
  @TempDir Path scratch;

  @TempDir Path sockets;

  final List<StartPath> starts = new CopyOnWriteArrayList<>();
  final List<String> printed = new CopyOnWriteArrayList<>();
  WorkerPool pool;

  @AfterEach
  void closePool() {
    pool.close();
    assertThat(scratch.toFile().list((folder, name) -> name.startsWith("python"))).isEmpty();
  }

  void open(Map<String, String> changes) throws IOException {
    Files.writeString(scratch.resolve("scripted.py"), SCRIPTED);
    SparkConf conf = WorkerConfs.with(changes);
    conf.set("spark.executorEnv.PYTHONPATH", scratch.toString());
    WorkerSettings settings = WorkerSettings.from(conf);
    PythonRuntime runtime =
        new PythonRuntime(
            settings.python(),
            scratch,
            sockets,
            BaseVariables.onDriver(conf, System.getenv()),
            List.of(),
            new WorkerOutput(settings.maxOutputBytes(), printed::add));
    MachineMemory machine = new MachineMemory(scratch, settings.minFreeMemoryBytes());
    pool =
        new WorkerPool(
            "driver",
            settings,
            runtime,
            (session, choice) -> Optional.empty(),
            machine,
            start -> starts.add(start.path()));
  }

  ProcessHandle serve(SessionId session, Map<String, String> variables) {
    WorkerRequest request = WorkerRequests.task(session, variables);
    PooledWorker worker =
        Objects.requireNonNullElseGet(pool.reuse(request, null), () -> pool.start(request, null));
    pool.release(worker);
    return worker.process();
  }

  /** A busy worker that has run the line. */
  PooledWorker run(SessionId session, String line) throws IOException {
    WorkerRequest task = WorkerRequests.task(session, Map.of());
    WorkerRequest request =
        new WorkerRequest("scripted", task.snapshot(), task.spec(), task.sparkVariables(), false);
    return run(pool.start(request, null), line);
  }

  static PooledWorker run(PooledWorker worker, String line) throws IOException {
    worker.channel().write(ByteBuffer.wrap((line + "\n").getBytes(UTF_8)));
    eventually(() -> worker.channel().read(ByteBuffer.allocate(1)) == 1);
    return worker;
  }

  static void awaitEnd(ProcessHandle process) {
    eventually(() -> !process.isAlive());
  }

  static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).until(condition);
  }
}
