package dev.hearth.request;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.hearth.access.ConfinedUser;
import dev.hearth.common.Repeater;
import dev.hearth.common.SessionId;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.RightsChanged;
import dev.hearth.secrets.SecretChanged;
import dev.hearth.secrets.SecretValues;
import dev.hearth.secrets.Secrets;
import dev.hearth.session.GrantsWithdrawn;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.session.snapshot.GrantedFolders;
import dev.hearth.session.snapshot.LatestSnapshot;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.variables.Limits;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives a snapshot what depends on rights: its secrets' values, and the granted folders. It notes
 * what each session was given, and has the workers stopped that hold what the session has lost.
 */
@Singleton
final class WorkerGrants {
  private record FoldersAt(long version, GrantedFolders folders) {}

  private record Lost(Session session, String mark) {}

  /** What one session's workers may hold. */
  private static final class Given {
    final Map<String, String> secretsByMark = new ConcurrentHashMap<>();
    final Set<String> folderMarks = ConcurrentHashMap.newKeySet();
    volatile @Nullable ConfinedUser user;
    volatile FoldersAt folders = new FoldersAt(-1, GrantedFolders.NONE);

    @Nullable String confinedName() {
      return Optional.ofNullable(user).map(ConfinedUser::name).orElse(null);
    }
  }

  private final Sessions sessions;
  private final Rights rights;
  private final Secrets secrets;
  private final SecretValues values;
  private final SnapshotRegistry snapshots;
  private final Event<GrantsWithdrawn> withdrawals;

  /** What was withdrawn lately. Running work may since have started a fork server with it. */
  private final Set<Lost> lingering = ConcurrentHashMap.newKeySet();

  private final Repeater patrol;

  WorkerGrants(
      Sessions sessions,
      Rights rights,
      Secrets secrets,
      SecretValues values,
      SnapshotRegistry snapshots,
      Event<GrantsWithdrawn> withdrawals) {
    this.sessions = sessions;
    this.rights = rights;
    this.secrets = secrets;
    this.values = values;
    this.snapshots = snapshots;
    this.withdrawals = withdrawals;
    this.patrol = new Repeater("hearth-withdrawals", Duration.ofSeconds(1), this::withdrawAgain);
  }

  /** Changes whenever a snapshot that was taken may have become outdated. */
  long version() {
    return rights.version() + secrets.version();
  }

  /**
   * @param user null unless the session is confined
   */
  Snapshot take(Session session, @Nullable ConfinedUser user, WorkerSpec asked, Limits limits) {
    Given given = session.resource(Given.class, Given::new);
    given.user = user;
    WorkerSpec spec = asked.withFolders(foldersOf(given).now());
    given.folderMarks.addAll(spec.folders().marks());
    Snapshot unfilled = Snapshot.take(session.id(), spec, limits);
    if (spec.secrets().isEmpty() || unfilled.refusal() != null) {
      return unfilled;
    }
    SecretValues.Filled filled = values.fill(spec.environment(), given.confinedName());
    if (filled.refusal() != null) {
      return new Snapshot(unfilled.id(), session.id(), spec, filled.refusal());
    }
    given.secretsByMark.putAll(filled.environment().secretsByMark());
    return Snapshot.take(
        session.id(), spec.withVariables(filled.environment().variables()), limits);
  }

  /** Whether a snapshot that was taken earlier holds only what its user may still use. */
  boolean isStillGranted(Session session, WorkerSpec spec) {
    Given given = session.resource(Given.class, Given::new);
    return foldersOf(given).marks().containsAll(spec.folders().marks())
        && spec.secrets().values().stream()
            .allMatch(secret -> values.mayUse(secret, given.confinedName()));
  }

  void onChange(@Observes SecretChanged change) {
    Set<String> present = values.markOf(change.name()).map(Set::of).orElse(Set.of());
    withdraw(
        given ->
            Sets.difference(
                Maps.filterValues(given.secretsByMark, change.name()::equals).keySet(), present));
  }

  void onChange(@Observes RightsChanged change) {
    withdraw(
        given -> {
          Set<String> lost = new HashSet<>(given.folderMarks);
          if (!lost.isEmpty()) {
            foldersOf(given).marks().forEach(lost::remove);
          }
          given.secretsByMark.forEach(
              (mark, secret) -> {
                if (!values.mayUse(secret, given.confinedName())) {
                  lost.add(mark);
                }
              });
          return lost;
        });
  }

  private void withdraw(Function<Given, Set<String>> lostBy) {
    for (Session session : sessions.all()) {
      Given given = session.resource(Given.class, Given::new);
      Set<String> lost = Set.copyOf(lostBy.apply(given));
      if (!lost.isEmpty()) {
        given.secretsByMark.keySet().removeAll(lost);
        given.folderMarks.removeAll(lost);
        session.resource(LatestSnapshot.class, LatestSnapshot::new).forget();
        withdrawals.fire(new GrantsWithdrawn(session.id(), lost));
        lost.forEach(mark -> lingering.add(new Lost(session, mark)));
      }
    }
  }

  /** Once no running work holds it, and unless the session was given it anew. */
  private void withdrawAgain() {
    for (Lost lost : List.copyOf(lingering)) {
      SessionId id = lost.session().id();
      String mark = lost.mark();
      if (snapshots.inUseBy(id).stream().noneMatch(one -> one.spec().revocable().contains(mark))) {
        lingering.remove(lost);
        Given given = lost.session().resource(Given.class, Given::new);
        if (!given.secretsByMark.containsKey(mark) && !given.folderMarks.contains(mark)) {
          withdrawals.fire(new GrantsWithdrawn(id, Set.of(mark)));
        }
      }
    }
  }

  @PreDestroy
  void close() {
    patrol.close();
  }

  /** Looked up again only when somebody's rights have changed. */
  private GrantedFolders foldersOf(Given given) {
    ConfinedUser user = given.user;
    FoldersAt known = given.folders;
    long version = rights.version();
    if (user != null && known.version() != version) {
      known =
          new FoldersAt(
              version,
              new GrantedFolders(
                  local(user, Privilege.READ_FILES), local(user, Privilege.WRITE_FILES), ""));
      given.folders = known;
    }
    return known.folders();
  }

  private static List<String> local(ConfinedUser user, Privilege privilege) {
    return user.folders(privilege).stream()
        .filter(place -> place.startsWith("/") && !place.equals(user.home().toString()))
        .toList();
  }
}
