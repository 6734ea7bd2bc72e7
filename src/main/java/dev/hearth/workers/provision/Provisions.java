package dev.hearth.workers.provision;

import dev.hearth.common.SessionId;
import dev.hearth.python.env.Environments;
import dev.hearth.python.env.HeldEnvironment;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.workers.Failures;
import dev.hearth.workers.WorkerRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fetches and installs what a worker needs. That may take minutes, so no start's limit counts. */
public final class Provisions {
  private final Environments environments;
  private final UploadFolders folders = new UploadFolders();

  public Provisions(Environments environments) {
    this.environments = environments;
  }

  public UploadFolders folders() {
    return folders;
  }

  public Provision provide(WorkerRequest request) {
    WorkerSpec spec = request.spec();
    spec.preload().problem().ifPresent(Failures::raise);
    Optional<HeldEnvironment> environment = Optional.empty();
    try {
      environment = environmentOf(request.session(), spec);
      Provision provision = provision(spec, environment, folders.hold(spec.uploads()));
      environment = Optional.empty();
      return provision;
    } catch (IOException e) {
      throw Failures.raise(
          "The session's uploads could not be fetched or unpacked: " + e.getMessage());
    } catch (InterruptedException e) {
      throw SparkErrors.rethrow(e);
    } finally {
      environment.ifPresent(HeldEnvironment::close);
    }
  }

  private Provision provision(WorkerSpec spec, Optional<HeldEnvironment> environment, Path folder) {
    return new Provision(
        environment.map(held -> held.interpreter().toString()).orElse(spec.interpreter()),
        folder,
        () -> {
          folders.release(folder);
          environment.ifPresent(HeldEnvironment::close);
        });
  }

  private Optional<HeldEnvironment> environmentOf(@Nullable SessionId session, WorkerSpec spec)
      throws InterruptedException {
    try {
      return session == null || spec.interpreter() != null
          ? Optional.empty()
          : environments.hold(session, spec.python());
    } catch (IOException e) {
      throw SparkErrors.rethrow(Environments.unavailable(e));
    }
  }
}
