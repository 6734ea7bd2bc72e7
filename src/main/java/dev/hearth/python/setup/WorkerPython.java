package dev.hearth.python.setup;

import dev.hearth.common.StartFailure;
import dev.hearth.engine.ServerConfig;
import dev.hearth.python.Installation;
import dev.hearth.python.MachineConfinement;
import io.quarkus.runtime.Startup;
import jakarta.inject.Singleton;
import java.io.IOException;
import org.apache.spark.network.util.JavaUtils;

/** Probes the workers' interpreter before Spark starts, so that a bad one stops the start. */
@Singleton
@Startup(200) // After the checks of the settings and of the data folder.
public final class WorkerPython {
  private final String version;
  private final MachineConfinement confinement;

  WorkerPython(ServerConfig config) {
    try {
      Installation trial = Installation.create(config.python(), config.dataDir().toAbsolutePath());
      version = trial.version();
      confinement = trial.confinement();
      JavaUtils.deleteQuietly(trial.root().toFile());
    } catch (IOException e) {
      throw new StartFailure(String.valueOf(e.getMessage()), e);
    }
  }

  public String version() {
    return version;
  }

  public MachineConfinement confinement() {
    return confinement;
  }

  public String minorVersion() {
    return version.substring(0, version.lastIndexOf('.'));
  }
}
