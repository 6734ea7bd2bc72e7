package dev.hearth.python.setup;

import dev.hearth.common.SessionId;
import dev.hearth.python.env.DriverEnvironments;
import dev.hearth.python.env.EnvironmentMessage;
import dev.hearth.python.env.EnvironmentMessage.LockWanted;
import dev.hearth.python.env.EnvironmentMessage.Resolution;
import dev.hearth.python.env.EnvironmentMessage.Terms;
import dev.hearth.python.env.EnvironmentMessage.Unavailable;
import dev.hearth.python.env.EnvironmentMessage.WheelWanted;
import dev.hearth.python.env.HeldEnvironment;
import dev.hearth.python.env.Lock;
import dev.hearth.python.env.Resolver;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.session.snapshot.PythonChoice;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** Gives each session the environment that it asks for, and tells executors which that is. */
@Singleton
public final class SessionEnvironments implements DriverEnvironments {
  private static final int WHEEL_PART_BYTES = 4 << 20;

  private final DriverStore driverStore;
  private final Sessions sessions;
  private final Event<LocksChanged> changed;

  SessionEnvironments(DriverStore driverStore, Sessions sessions, Event<LocksChanged> changed) {
    this.driverStore = driverStore;
    this.sessions = sessions;
    this.changed = changed;
  }

  /** Begins to build what the session now asks for, and does not wait. */
  public void follow(Session session, PythonChoice choice) {
    preparationsOf(session).follow(choice);
  }

  public boolean isServers(PythonChoice choice) {
    return choice.isMetBy(driverStore.version());
  }

  @Override
  public Optional<HeldEnvironment> hold(SessionId session, PythonChoice choice)
      throws IOException, InterruptedException {
    Optional<Lock> lock =
        isServers(choice) ? Optional.empty() : preparationsOf(session).await(choice);
    return lock.isEmpty()
        ? Optional.empty()
        : Optional.of(
            driverStore
                .open()
                .store()
                .hold(lock.get(), Resolver.uploadsOf(choice), choice.confined()));
  }

  @Override
  public Serializable answer(EnvironmentMessage message) {
    try {
      if (message instanceof LockWanted wanted) {
        EnvironmentBuild preparation =
            preparationsOf(wanted.session()).of(wanted.choice(), wanted.first());
        return preparation.isDone()
            ? new Resolution(true, preparation.await().orElse(null))
            : new Resolution(false, null);
      }
      return message instanceof WheelWanted wanted
          ? partOf(wanted)
          : new Terms(driverStore.settings(), driverStore.version());
    } catch (IOException e) {
      return new Unavailable(String.valueOf(e.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new Unavailable("The server is stopping.");
    }
  }

  /** The session's locks as text, which is empty if it has none. */
  public String saved(Session session) {
    return preparationsOf(session).kept().saved();
  }

  /** The ids of the environments that the session holds, sorted. */
  public Set<String> held(Session session) {
    return preparationsOf(session).held();
  }

  /**
   * Takes what {@link #saved} and {@link #held} gave, or throws IllegalArgumentException. It builds
   * nothing.
   */
  public void restore(Session session, String saved, Set<String> held) {
    preparationsOf(session).kept().restore(saved);
    preparationsOf(session).inherit(held);
  }

  /** The environment of each lock that {@link #saved} gave, or an IllegalArgumentException. */
  public static Set<String> idsIn(String saved) {
    SessionLocks locks = new SessionLocks();
    locks.restore(saved);
    return locks.ids();
  }

  SessionBuilds preparationsOf(Session session) {
    return session.resource(
        SessionBuilds.class,
        () -> new SessionBuilds(driverStore, () -> changed.fire(new LocksChanged(session))));
  }

  private SessionBuilds preparationsOf(SessionId id) throws IOException {
    return preparationsOf(
        sessions.find(id).orElseThrow(() -> new IOException("The session has been closed.")));
  }

  private byte[] partOf(WheelWanted wanted) throws IOException, InterruptedException {
    Path wheel =
        driverStore
            .open()
            .store()
            .wheel(wanted.environment(), wanted.name())
            .orElseThrow(() -> new IOException("The server no longer has " + wanted.name() + "."));
    try (InputStream bytes = Files.newInputStream(wheel)) {
      bytes.skipNBytes(wanted.offset());
      return bytes.readNBytes(WHEEL_PART_BYTES);
    }
  }
}
