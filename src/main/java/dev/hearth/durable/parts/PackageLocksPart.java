package dev.hearth.durable.parts;

import dev.hearth.durable.Journals;
import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.StoredEntry;
import dev.hearth.python.setup.LockKept;
import dev.hearth.python.setup.SessionEnvironments;
import dev.hearth.session.Session;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The exact versions that a session's packages were resolved to. */
@Singleton
final class PackageLocksPart implements Part<String> {
  private final SessionEnvironments environments;
  private final Journals journals;

  PackageLocksPart(SessionEnvironments environments, Journals journals) {
    this.environments = environments;
    this.journals = journals;
  }

  /** The build must not wait for the save: a query may hold the catalog until the build ends. */
  void keep(@Observes LockKept event) {
    journals.saveSoon(event.session());
  }

  @Override
  public PartKind kind() {
    return PartKind.PACKAGE_LOCKS;
  }

  @Override
  public Map<String, String> entries(Session session) {
    String locks = environments.saved(session);
    return locks.isEmpty() ? Map.of() : Map.of("all", locks);
  }

  @Override
  public void encode(Session session, String name, String entry, OutputStream out)
      throws IOException {
    StoredJson.write(entry, out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    String locks = StoredJson.read(stored.get(0), String.class);
    try {
      environments.restore(session, locks);
    } catch (IllegalArgumentException e) {
      Losses.tellOnce(
          session, "the versions of this session's packages", "They will be resolved again.");
    }
  }

  /**
   * A lock is not a change that a client made. It stays in memory, and the next request stores it.
   */
  @Override
  public void undo(Session session, String name, @Nullable String written) {}
}
