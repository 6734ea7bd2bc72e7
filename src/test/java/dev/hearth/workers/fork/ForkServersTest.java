package dev.hearth.workers.fork;

import static dev.hearth.workers.WorkerRequests.ADA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hearth.variables.Variables;
import dev.hearth.workers.BaseVariables;
import dev.hearth.workers.Deadline;
import dev.hearth.workers.WorkerConfs;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.output.WorkerOutput;
import dev.hearth.workers.process.PythonRuntime;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Without a pool's patrol nothing expires until the test asks, so the times can be short. */
@EnabledOnOs(OS.LINUX)
class ForkServersTest {
  @TempDir Path scratch;

  @Test
  void forkServersAreCappedAndExpireAndActivityBringsTheSharedOneBack() {
    SparkConf conf =
        WorkerConfs.with(
            Map.of("maxForkServers", "1", "idleTime", "PT0.3S", "sharedIdleTime", "PT0.3S"));
    PythonRuntime runtime =
        new PythonRuntime(
            WorkerConfs.PYTHON,
            scratch,
            scratch,
            BaseVariables.onDriver(conf, System.getenv()),
            List.of(),
            new WorkerOutput(0, line -> {}));
    ForkServers servers = new ForkServers(runtime, WorkerSettings.from(conf));
    try {
      ProcessHandle first = use(servers, "A1");
      ProcessHandle second = use(servers, "B2");
      await().pollDelay(Duration.ZERO).until(() -> !first.isAlive());

      await().until(() -> countAfterMaintenance(servers) == 0 && !second.isAlive());
      servers.noteActivity();
      assertThat(countAfterMaintenance(servers)).isEqualTo(1);
      await().until(() -> countAfterMaintenance(servers) == 0);
    } finally {
      servers.close();
      runtime.close();
    }
  }

  private static ProcessHandle use(ForkServers servers, String zone) {
    var recipe = new ForkRule.Recipe(null, Variables.of(Map.of("TZ", zone)), null, false, null);
    try (ForkServers.Use use = servers.use(recipe, ADA).orElseThrow()) {
      assertThat(servers.count()).isEqualTo(1);
      Deadline deadline = new Deadline(Duration.ofMinutes(1), () -> {});
      return use.server().awaitReady(deadline).orElseThrow().process().handle();
    }
  }

  private static int countAfterMaintenance(ForkServers servers) {
    servers.maintain();
    return servers.count();
  }
}
