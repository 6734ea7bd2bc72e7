package dev.hearth.python.provision;

import dev.hearth.common.SessionId;
import dev.hearth.python.env.HeldEnvironment;
import dev.hearth.python.env.PythonEnvironments;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.spark.SparkException;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a worker's uploads and installs its packages. That may take minutes, so it does not count
 * against the time limit of a worker's start.
 */
public final class Provisioner {
  private final PythonEnvironments environments;
  private final UploadFolders folders = new UploadFolders();

  public Provisioner(PythonEnvironments environments) {
    this.environments = environments;
  }

  public UploadFolders folders() {
    return folders;
  }

  public WorkerFiles provide(@Nullable SessionId session, WorkerSpec spec) {
    Optional<HeldEnvironment> environment = Optional.empty();
    try {
      environment = environmentOf(session, spec);
      WorkerFiles provision = provision(spec, environment, folders.hold(spec.uploads()));
      environment = Optional.empty();
      return provision;
    } catch (IOException e) {
      throw SparkErrors.rethrow(
          new SparkException(
              "The session's uploads could not be fetched or unpacked: " + e.getMessage()));
    } catch (InterruptedException e) {
      throw SparkErrors.rethrow(e);
    } finally {
      environment.ifPresent(HeldEnvironment::close);
    }
  }

  private WorkerFiles provision(
      WorkerSpec spec, Optional<HeldEnvironment> environment, Path folder) {
    return new WorkerFiles(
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
      throw SparkErrors.rethrow(PythonEnvironments.unavailable(e));
    }
  }
}
