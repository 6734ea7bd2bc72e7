package dev.hearth.python.setup;

import com.google.common.collect.SetMultimap;
import dev.hearth.common.SessionId;
import dev.hearth.python.env.DiskUse;
import dev.hearth.python.env.EnvironmentStore;
import dev.hearth.python.env.InstalledEnvironments;
import dev.hearth.python.env.Lock;
import dev.hearth.python.env.RequestedLines;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The driver's environments as an operator sees them: those on disk, and those asked for. */
@Singleton
public final class EnvironmentOverview {
  /** How far an environment has come. */
  public enum Stage {
    BUILDING,
    READY,
    FAILED
  }

  /** One environment. Its packages are empty until it has been resolved. */
  public record Row(
      String id,
      String python,
      List<String> requested,
      List<String> packages,
      Stage stage,
      @Nullable String error,
      long sizeBytes,
      Instant lastUsed,
      boolean inUse,
      List<SessionId> sessions) {}

  private final DriverStore driverStore;
  private final Sessions sessions;
  private final SessionEnvironments environments;
  private final Reservations reservations;

  EnvironmentOverview(
      DriverStore driverStore,
      Sessions sessions,
      SessionEnvironments environments,
      Reservations reservations) {
    this.reservations = reservations;
    this.driverStore = driverStore;
    this.sessions = sessions;
    this.environments = environments;
  }

  /** The latest used first. */
  public List<Row> rows() throws IOException, InterruptedException {
    Map<String, Row> rows = new TreeMap<>();
    Optional<InstalledEnvironments> installed =
        driverStore.existing().map(EnvironmentStore::installed);
    if (installed.isPresent()) {
      Set<String> inUse = installed.get().inUse();
      SetMultimap<String, SessionId> reserved = reservations.byEnvironment();
      for (InstalledEnvironments.Built built : installed.get().all()) {
        Row row = rowOf(built, inUse.contains(built.id()));
        row.sessions().addAll(reserved.get(built.id()));
        rows.put(built.id(), row);
      }
    }
    for (Session session : sessions.all()) {
      for (EnvironmentBuild preparation : environments.preparationsOf(session).all()) {
        String id = preparation.id();
        if (!id.isEmpty()) {
          List<SessionId> users =
              rows.computeIfAbsent(id, unused -> rowOf(id, preparation)).sessions();
          if (!session.id().isInternal() && !users.contains(session.id())) {
            users.add(session.id());
          }
        }
      }
    }
    return rows.values().stream().sorted(Comparator.comparing(Row::lastUsed).reversed()).toList();
  }

  /**
   * The lines with which a live session asked for an environment. Other lines can lead to the same
   * one, and a row shows the first.
   */
  public Optional<List<String>> requestedBy(SessionId session, String id) {
    return sessions.find(session).stream()
        .flatMap(live -> environments.preparationsOf(live).all().stream())
        .filter(preparation -> preparation.id().equals(id))
        .map(EnvironmentBuild::requested)
        .findFirst();
  }

  /** Returns false if the environment is in use. */
  public boolean remove(String id) throws IOException, InterruptedException {
    return driverStore.open().store().installed().remove(id);
  }

  public DiskUse.Measured diskUse() throws IOException, InterruptedException {
    Optional<EnvironmentStore> store = driverStore.existing();
    return store.isPresent() ? store.get().diskUse().measure() : new DiskUse.Measured(0, Map.of());
  }

  public long maxDiskBytes() {
    return driverStore.settings().maxDiskBytes();
  }

  private static Row rowOf(InstalledEnvironments.Built built, boolean held) {
    return new Row(
        built.id(),
        built.lock().python(),
        RequestedLines.of(built),
        built.lock().shown(),
        Stage.READY,
        null,
        built.sizeBytes(),
        built.lastUsed(),
        held,
        new ArrayList<>());
  }

  private static Row rowOf(String id, EnvironmentBuild preparation) {
    Lock lock = preparation.lock();
    String error = preparation.failure();
    return new Row(
        id,
        preparation.python(),
        preparation.requested(),
        lock == null ? List.of() : lock.shown(),
        error == null ? Stage.BUILDING : Stage.FAILED,
        error,
        0,
        preparation.began(),
        true,
        new ArrayList<>());
  }
}
