package dev.hearth.workers.pool;

import dev.hearth.common.Repeater;
import dev.hearth.python.env.PythonEnvironments;
import dev.hearth.python.provision.Provisioner;
import dev.hearth.python.provision.UploadFolders;
import dev.hearth.python.provision.WorkerFiles;
import dev.hearth.workers.Deadline;
import dev.hearth.workers.Failures;
import dev.hearth.workers.Revocation;
import dev.hearth.workers.WorkerRequest;
import dev.hearth.workers.WorkerSettings;
import dev.hearth.workers.fork.ForkRule;
import dev.hearth.workers.fork.ForkServers;
import dev.hearth.workers.fork.WorkerStarter;
import dev.hearth.workers.process.PythonRuntime;
import java.io.IOException;
import java.time.Duration;

/**
 * Provides new workers for a pool: prepares their files, and keeps the fork servers and their spare
 * workers.
 */
final class WorkerSupply implements AutoCloseable {
  private static final Duration UPKEEP_PAUSE = Duration.ofSeconds(1);

  private final Duration startTimeout;
  private final PythonRuntime runtime;
  private final Provisioner provisioner;
  private final ForkServers servers;
  private final WorkerStarter starter;
  private final Repeater upkeep;

  WorkerSupply(WorkerSettings settings, PythonRuntime runtime, PythonEnvironments environments) {
    this.startTimeout = settings.startTimeout();
    this.runtime = runtime;
    this.provisioner = new Provisioner(environments);
    this.servers = new ForkServers(runtime, settings);
    this.starter = new WorkerStarter(runtime, servers, new ForkRule(settings.startupVariables()));
    this.upkeep = new Repeater("hearth-worker-spare", UPKEEP_PAUSE, this::keepUp);
  }

  WorkerFiles provide(WorkerRequest request) {
    request.spec().preload().problem().ifPresent(Failures::raise);
    return provisioner.provide(request.session(), request.spec());
  }

  WorkerStarter.Started start(WorkerRequest request, WorkerFiles files, Runnable cancellation)
      throws IOException {
    return starter.start(request, files, new Deadline(startTimeout, cancellation));
  }

  UploadFolders folders() {
    return provisioner.folders();
  }

  ForkServers servers() {
    return servers;
  }

  void forkSparesSoon() {
    upkeep.runSoon();
  }

  void revoke(Revocation revocation) {
    servers.revoke(revocation);
    if (revocation.closed()) {
      runtime.forget(revocation.session());
    }
    if (revocation.uploads() != null) {
      folders().supersede(revocation.uploads());
    }
  }

  @Override
  public void close() {
    upkeep.close();
    servers.close();
  }

  private void keepUp() throws IOException {
    folders().sweep();
    servers.keepSpares();
  }
}
