package dev.hearth.durable.parts;

import com.google.common.base.Splitter;
import dev.hearth.durable.Journals;
import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.StoredEntry;
import dev.hearth.python.setup.LocksChanged;
import dev.hearth.python.setup.SessionEnvironments;
import dev.hearth.session.Session;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The exact versions that a session's packages were resolved to, and the environments it holds. */
@Singleton
final class PackageLocksPart implements Part<String> {
  private static final String LOCKS = "all";
  private static final String HELD = "held";

  private final SessionEnvironments environments;
  private final Journals journals;

  PackageLocksPart(SessionEnvironments environments, Journals journals) {
    this.environments = environments;
    this.journals = journals;
  }

  /** The build must not wait for the save: a query may hold the catalog until the build ends. */
  void keep(@Observes LocksChanged event) {
    journals.saveSoon(event.session());
  }

  /** Records of earlier releases do not say which locks are in use, so there all of them count. */
  static Set<String> heldIn(List<StoredEntry> stored) throws IOException {
    Optional<String> held = textOf(HELD, stored);
    return held.isPresent()
        ? Set.copyOf(Splitter.on(' ').omitEmptyStrings().splitToList(held.get()))
        : SessionEnvironments.idsIn(textOf(LOCKS, stored).orElse(""));
  }

  private static Optional<String> textOf(String name, List<StoredEntry> stored) throws IOException {
    for (StoredEntry entry : stored) {
      if (entry.name().equals(name)) {
        return Optional.of(StoredJson.read(entry, String.class));
      }
    }
    return Optional.empty();
  }

  @Override
  public PartKind kind() {
    return PartKind.PACKAGE_LOCKS;
  }

  @Override
  public Map<String, String> entries(Session session) {
    String locks = environments.saved(session);
    return locks.isEmpty()
        ? Map.of()
        : Map.of(LOCKS, locks, HELD, String.join(" ", environments.held(session)));
  }

  @Override
  public void encode(Session session, String name, String entry, OutputStream out)
      throws IOException {
    StoredJson.write(entry, out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    try {
      environments.restore(session, textOf(LOCKS, stored).orElse(""), heldIn(stored));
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
