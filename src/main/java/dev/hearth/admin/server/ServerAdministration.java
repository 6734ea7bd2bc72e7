package dev.hearth.admin.server;

import dev.hearth.files.DataFolderSpace;
import dev.hearth.workers.cluster.DriverWorkers;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.inject.Singleton;
import java.util.List;

/** The calls that describe the server and the caller, for REST and gRPC alike. */
@Singleton
public class ServerAdministration {
  /** The file system that holds the data folder. */
  public record DataFolder(long totalBytes, long usableBytes, boolean nearlyFull) {}

  private final DriverWorkers workers;
  private final DataFolderSpace space;
  private final ServerStatus status;
  private final SecurityIdentity identity;

  ServerAdministration(
      DriverWorkers workers,
      DataFolderSpace space,
      ServerStatus status,
      SecurityIdentity identity) {
    this.workers = workers;
    this.space = space;
    this.status = status;
    this.identity = identity;
  }

  public WorkersView listWorkers() {
    return WorkersView.of(workers.reports());
  }

  public DataFolder getDataFolder() {
    return new DataFolder(space.totalBytes(), space.usableBytes(), space.nearlyFull());
  }

  public StatusView getStatus() {
    return status.read();
  }

  public IdentityView getIdentity() {
    return new IdentityView(identity.getPrincipal().getName(), List.copyOf(identity.getRoles()));
  }
}
