package dev.hearth.admin.sessions;

import dev.hearth.admin.Paging;
import dev.hearth.common.SessionId;
import dev.hearth.queries.QueryHistory;
import dev.hearth.session.SessionDirectory;
import dev.hearth.session.SessionState;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.variables.Limits;
import dev.hearth.variables.VariableRules;
import dev.hearth.variables.Variables;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds sessions, in the order of their user id and then their session id. */
@Singleton
public class SessionSearch {
  private static final Comparator<SessionId> ORDER =
      Comparator.comparing(SessionId::userId).thenComparing(SessionId::sessionId);

  private final SessionDirectory directory;
  private final Supplier<Map<SessionId, Integer>> schemaRequests;
  private final SnapshotRegistry snapshots;
  private final Fingerprints fingerprints;

  @Inject
  SessionSearch(
      SessionDirectory directory,
      QueryHistory history,
      SnapshotRegistry snapshots,
      Fingerprints fingerprints) {
    this(directory, history::runningSchemaRequests, snapshots, fingerprints);
  }

  SessionSearch(
      SessionDirectory directory,
      Supplier<Map<SessionId, Integer>> schemaRequests,
      SnapshotRegistry snapshots,
      Fingerprints fingerprints) {
    this.schemaRequests = schemaRequests;
    this.directory = directory;
    this.snapshots = snapshots;
    this.fingerprints = fingerprints;
  }

  /**
   * Sorts only the ids. Unless a filter needs variables, it reads just the sessions on the page.
   *
   * @param seen matches the users whose sessions the caller may see
   */
  SessionPage page(SessionQuery query, Limits limits, Predicate<String> seen) {
    SessionId after =
        query.pageToken().isEmpty()
            ? null
            : Paging.key(query.pageToken(), ":", (id, user) -> new SessionId(user, id));
    Map<SessionId, Integer> running = new HashMap<>(directory.runningOperations());
    schemaRequests.get().forEach((id, count) -> running.merge(id, count, Integer::sum));
    // A search for a leaked key must find the kept streams that hold it.
    List<SessionId> ids = query.seeksVariable() ? directory.idsWithKeptStreams() : directory.ids();
    List<SessionId> matching =
        ids.stream()
            .filter(id -> seen.test(id.userId()) && query.matches(id, running.containsKey(id)))
            .filter(id -> !query.needsEnvironment() || matchesEnvironment(id, query, limits))
            .toList();
    Queue<SessionId> ahead = new PriorityQueue<>(ORDER);
    matching.stream()
        .filter(id -> after == null || ORDER.compare(id, after) > 0)
        .forEach(ahead::add);

    List<SessionPage.Session> rows = new ArrayList<>();
    while (!ahead.isEmpty()) {
      SessionState state = directory.read(ahead.remove()).orElse(null);
      if (state == null) {
        continue;
      }
      if (rows.size() == query.pageSize()) {
        SessionPage.Session last = rows.get(rows.size() - 1);
        String token = Paging.token(":", last.sessionId(), last.userId());
        return new SessionPage(rows, token, matching.size());
      }
      rows.add(row(state, running.getOrDefault(state.id(), 0), limits));
    }
    return new SessionPage(rows, "", matching.size());
  }

  public List<SessionId> invalidUnder(Limits limits) {
    return all()
        .filter(state -> !isValid(state.environment(), limits))
        .map(SessionState::id)
        .toList();
  }

  /** Reads every session, one at a time. */
  public Stream<SessionState> all() {
    return directory.ids().stream().sorted(ORDER).flatMap(id -> directory.read(id).stream());
  }

  // Also matches retained values: a running stream may still use a key that was cleared.
  private boolean matchesEnvironment(SessionId id, SessionQuery query, Limits limits) {
    return directory
        .read(id)
        .filter(state -> query.matchesValidity(isValid(state.environment(), limits)))
        .filter(
            state ->
                query.matches(state.environment().variables().entrySet(), fingerprints)
                    || query.matches(RetainedValues.of(state, snapshots), fingerprints))
        .isPresent();
  }

  private SessionPage.Session row(SessionState state, int running, Limits limits) {
    Variables environment = state.environment();
    return new SessionPage.Session(
        state.id().userId(),
        state.id().sessionId(),
        state.startTime(),
        state.lastAccessTime(),
        running,
        environment.variables().size(),
        environment.totalSizeBytes(),
        isValid(environment, limits),
        RetainedValues.of(state, snapshots).size(),
        state.stored());
  }

  private static boolean isValid(Variables environment, Limits limits) {
    return VariableRules.problems(environment, limits).isEmpty();
  }
}
