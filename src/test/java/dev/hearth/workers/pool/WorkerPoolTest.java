package dev.hearth.workers.pool;

import static dev.hearth.workers.StartPath.COLD;
import static dev.hearth.workers.StartPath.WARM;
import static dev.hearth.workers.WorkerRequests.ADA;
import static dev.hearth.workers.WorkerRequests.GRACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.workers.ExecutorReport;
import dev.hearth.workers.ForkServerReport;
import dev.hearth.workers.Revocation;
import dev.hearth.workers.WorkerConfs;
import dev.hearth.workers.WorkerReport;
import dev.hearth.workers.WorkerRequests;
import dev.hearth.workers.WorkerState;
import dev.hearth.workers.cluster.ClusterPools;
import dev.hearth.workers.cluster.ExecutorMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkerPoolTest extends PoolFixture {

  @Test
  void withoutForkingAWorkerIsTheJvmsOwnChildAndStillReusedUntilItExpires() throws IOException {
    open(Map.of("fork", "false", "idleTime", "PT1S"));
    ProcessHandle worker = serve(ADA, Map.of());

    assertThat(worker.parent()).contains(ProcessHandle.current());
    assertThat(serve(ADA, Map.of())).isEqualTo(worker);
    assertThat(starts).containsExactly(COLD);
    awaitEnd(worker);
    assertThat(pool.report().evictions()).isEqualTo(1);
    assertThat(pool.report().forkServers()).isEmpty();
  }

  @Test
  void theCapEvictsFromTheSessionThatHasMost() throws IOException {
    open(Map.of("maxIdle", "3"));
    ProcessHandle others = serve(GRACE, Map.of());
    List<ProcessHandle> own =
        Stream.of("1", "2", "3").map(value -> serve(ADA, Map.of("N", value))).toList();

    awaitEnd(own.get(0));
    assertThat(pool.report().workers())
        .extracting(WorkerReport::pid)
        .containsExactlyInAnyOrder(others.pid(), own.get(1).pid(), own.get(2).pid());
  }

  @Test
  void aBusyWorkerKeepsARemovedValueOnlyUntilItsTaskEnds() throws IOException {
    open(Map.of("fork", "false"));
    PooledWorker worker = pool.start(WorkerRequests.task(ADA, Map.of("KEY", "leaked")), null);

    pool.revoke(Revocation.removal(ADA, Set.of("KEY"), List.of()));
    assertThat(worker.isSound()).isTrue();
    pool.release(worker);
    awaitEnd(worker.process());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aSocketThatCannotBeMadeFailsThatStartAndSparesTheForkServer() throws IOException {
    open(Map.of());
    ProcessHandle forkServer = serve(ADA, Map.of()).parent().orElseThrow();
    Path away = Files.move(sockets, scratch.resolve("away"));

    // A spare that has connected already needs no socket.
    assertThatThrownBy(() -> Stream.of("1", "2").forEach(value -> serve(ADA, Map.of("N", value))))
        .hasMessageContaining("no socket can be made in " + sockets);

    Files.move(away, sockets);
    assertThat(serve(GRACE, Map.of()).parent()).contains(forkServer);
  }

  @Test
  void anotherVersionOfPySparkFailsTheTaskWithTheRemedy() throws IOException {
    Path pyspark = Files.createDirectories(scratch.resolve("old/pyspark"));
    Files.writeString(pyspark.resolve("__init__.py"), "");
    Files.writeString(pyspark.resolve("version.py"), "__version__ = '3.5.1'");
    Path wrapper = scratch.resolve("wrapper");
    Files.writeString(
        wrapper,
        "#!/bin/sh\nPYTHONPATH='%s' exec '%s' \"$@\"\n"
            .formatted(pyspark.getParent(), WorkerConfs.PYTHON));
    assertThat(wrapper.toFile().setExecutable(true)).isTrue();
    open(Map.of("python", wrapper.toString(), "fork", "false"));

    assertThatThrownBy(() -> serve(ADA, Map.of()))
        .hasMessageContainingAll("has PySpark 3.5.1, but the engine is Spark 4.", "pip install");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void printedLinesNameTheirWorkerAndSession(boolean fork) throws IOException {
    open(Map.of("fork", String.valueOf(fork)));

    long pid = run(ADA, "print('out'); os.system('echo child >/dev/stderr')").process().pid();

    eventually(
        () ->
            printed.containsAll(
                List.of(
                    "[stdout of Python %d, %s] out".formatted(pid, ADA),
                    "[stderr of Python %d, %s] child".formatted(pid, ADA))));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aVariableThatAPreloadedModuleReadsTakesEffect() throws IOException {
    Path seen = scratch.resolve("seen");
    preload(
        "import os; print(os.getenv('MODEL'), file=open('%s', 'a'), flush=True)".formatted(seen));
    serve(ADA, Map.of());
    serve(ADA, Map.of("OTHER", "x"));
    serve(ADA, Map.of("MODEL", "large"));

    assertThat(Files.readAllLines(seen)).containsExactly("None", "large");
    assertThat(starts).endsWith(WARM, COLD);
  }

  @Test
  void aPreloadedModuleThatStartsAThreadRulesOutForking() throws IOException {
    preload("import threading, time; threading.Thread(target=time.sleep, args=[99]).start()");
    assertThat(serve(ADA, Map.of()).parent()).contains(ProcessHandle.current());
  }

  @Test
  void aStartThatHangsFailsAtTheTimeLimit() throws IOException {
    Path slow = Files.createDirectory(scratch.resolve("slow"));
    Files.writeString(slow.resolve("sitecustomize.py"), "import time; time.sleep(99)");
    open(Map.of("fork", "false", "startTimeout", "PT1S"));
    assertThatThrownBy(() -> serve(ADA, Map.of("PYTHONPATH", slow.toString())))
        .hasMessageContaining("within 1 s (hearth.workers.start-timeout)");
  }

  @Test
  void aMissingInterpreterFailsTheTaskWithTheRemedy() throws IOException {
    open(Map.of("python", "/no/such/python"));
    assertThatThrownBy(() -> serve(ADA, Map.of()))
        .hasMessageContainingAll("/no/such/python", "spark.executorEnv.HEARTH_PYTHON");
  }

  @Test
  void anExecutorHearsEachRevocationUntilItHasConfirmedIt() throws Exception {
    open(Map.of("fork", "false"));
    ClusterPools pools = new ClusterPools(pool);
    WorkerReport worker = new WorkerReport(ADA, 1, WorkerState.IDLE, 2, Duration.ZERO);
    ForkServerReport server = new ForkServerReport(List.of(ADA), 3, 4);
    ExecutorReport report = new ExecutorReport("7", 1, 0, 0, List.of(server), List.of(worker));
    ExecutorMessages.Poll poll =
        (ExecutorMessages.Poll)
            ExecutorMessages.decode(
                ExecutorMessages.encode(new ExecutorMessages.Poll(report, List.of(), 0)));
    pools.revoke(Revocation.close(ADA));

    ExecutorMessages.Revocations news = pools.answer(poll);
    assertThat(news.revocations()).containsExactly(Revocation.close(ADA));
    assertThat(ExecutorMessages.decode(ExecutorMessages.encode(pools.answer(poll))))
        .isEqualTo(news);
    assertThat(
            pools.answer(new ExecutorMessages.Poll(report, List.of(), news.cursor())).revocations())
        .isEmpty();
    assertThat(pools.reports()).containsExactly(pool.report(), report);
  }

  private void preload(String source) throws IOException {
    Files.writeString(scratch.resolve("extra.py"), source);

    open(Map.of("preload", "extra"));
  }
}
