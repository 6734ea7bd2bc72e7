package dev.hearth.admin.queries;

import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.CallerRights;
import dev.hearth.admin.queries.QueryView.Waiting;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.Polling;
import dev.hearth.common.Wait;
import dev.hearth.errors.CallStatus;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.QueryHistory;
import dev.hearth.queries.TrackedQuery;
import dev.hearth.queries.WorkerReports;
import dev.hearth.scheduling.SlotUse;
import dev.hearth.scheduling.SlotUse.Load;
import dev.hearth.scheduling.SlotUse.Tasks;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The calls on queries, for REST and gRPC alike. Each shows only what its caller may know of. */
@Singleton
public class QueryAdministration {
  /** One page of the list of queries. */
  public record QueryPage(
      List<QueryView> queries,
      @Schema(description = "Empty on the last page.") String nextPageToken) {}

  /** How long a cancel waits, so that its answer usually shows the query as cancelled. */
  private static final Duration STOP_WAIT = Duration.ofSeconds(2);

  private final QueryHistory history;
  private final WorkerReports reports;
  private final SlotUse slots;
  private final CallerRights rights;
  private final AdminAudit audit;

  QueryAdministration(
      QueryHistory history,
      WorkerReports reports,
      SlotUse slots,
      CallerRights rights,
      AdminAudit audit) {
    this.history = history;
    this.reports = reports;
    this.slots = slots;
    this.rights = rights;
    this.audit = audit;
  }

  QueryPage list(QuerySearch search) {
    int size = search.pageSize();
    List<TrackedQuery> found =
        search.select(history.listed()).filter(this::isSeen).limit(size + 1L).toList();
    Load load = slots.now();
    return new QueryPage(
        found.stream()
            .limit(size)
            .map(query -> view(query, load, null))
            .filter(view -> search.admits(view.state()))
            .toList(),
        found.size() > size ? QuerySearch.tokenAfter(found.get(size - 1)) : "");
  }

  QueryView get(String id) {
    return detail(find(id));
  }

  QueryView cancel(String id) {
    TrackedQuery query = find(id);
    if (!rights.controls(query.session().userId())) {
      throw new AdminException(
          CallStatus.FORBIDDEN, null, "Another user's query needs a token with the role admin.");
    }
    if (query.cancel()) {
      audit.record("CancelQuery", "query " + id + " in " + query.session(), "cancelled");
      Polling.until(Instant.now().plus(STOP_WAIT), () -> query.state() != State.RUNNING);
    }
    return detail(query);
  }

  private TrackedQuery find(String id) {
    if (id.isEmpty()) {
      throw new InvalidFieldException("queryId", "is required");
    }
    return history
        .find(id)
        .filter(this::isSeen)
        .orElseThrow(
            () ->
                new AdminException(
                    CallStatus.NOT_FOUND, "queryId", "names no running or recent query"));
  }

  private boolean isSeen(TrackedQuery query) {
    return rights.sees(query.session().userId());
  }

  /** An error includes the worker's last printed lines only for callers who may read the output. */
  private QueryFacts factsOf(TrackedQuery query) {
    return query.facts(rights.controls(query.session().userId()));
  }

  private QueryView detail(TrackedQuery query) {
    return view(query, slots.now(), query.plan());
  }

  private QueryView view(TrackedQuery query, Load load, @Nullable String plan) {
    QueryFacts facts = factsOf(query);
    Tasks tasks = tasksOf(facts, load);
    Waiting waiting = facts.state() == State.RUNNING ? waitOf(query, tasks, load) : null;
    boolean planDropped = plan != null && query.hasLostPlan();
    return QueryView.of(facts, tasks, plan, planDropped, waiting);
  }

  private static Tasks tasksOf(QueryFacts facts, Load load) {
    return facts.state() == State.RUNNING
        ? load.byQuery().getOrDefault(facts.id(), Tasks.NONE)
        : Tasks.NONE;
  }

  private @Nullable Waiting waitOf(TrackedQuery query, Tasks tasks, Load load) {
    Optional<Wait.Notice> announced = reports.waitOf(query.id());
    OptionalLong quota = slots.quotaReached(load, query.session().userId());
    if (announced.isPresent()) {
      return waiting(announced.get().reason(), announced.get().detail());
    } else if (tasks.waiting() > 0 && quota.isPresent()) {
      return waiting(
          Wait.Reason.QUOTA,
          "Its user has reached the quota maxSlotsPerUser, which is " + quota.getAsLong() + ".");
    } else if (tasks.waiting() > 0 && tasks.running() == 0) {
      return waiting(
          Wait.Reason.SLOT,
          load.slots() == 0 ? "No executor is running." : "No task slot is free.");
    } else if (query.isIdle()) {
      return waiting(Wait.Reason.DATA, "The stream waits for data, or for its next trigger.");
    }
    return null;
  }

  private static Waiting waiting(Wait.Reason reason, String detail) {
    return new Waiting(QueryView.label(reason), detail);
  }
}
