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
import dev.hearth.queries.QueryTexts;
import dev.hearth.queries.TrackedQuery;
import dev.hearth.queries.WorkerReports;
import dev.hearth.queries.store.KeptHistory;
import dev.hearth.queries.store.QueryFilter;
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

  private final KeptHistory history;
  private final QueryHistory recent;
  private final WorkerReports reports;
  private final SlotUse slots;
  private final CallerRights rights;
  private final AdminAudit audit;

  QueryAdministration(
      KeptHistory history,
      QueryHistory recent,
      WorkerReports reports,
      SlotUse slots,
      CallerRights rights,
      AdminAudit audit) {
    this.history = history;
    this.recent = recent;
    this.reports = reports;
    this.slots = slots;
    this.rights = rights;
    this.audit = audit;
  }

  QueryPage list(QuerySearch search) {
    int size = search.pageSize();
    QueryFilter filter = search.filter(rights.seesOnly());
    boolean hidden = search.user() != null && !rights.sees(search.user());
    List<QueryFacts> found = hidden ? List.of() : history.page(filter, size + 1);
    Load load = slots.now();
    return new QueryPage(
        found.stream().limit(size).map(query -> view(query, load, /* detailed= */ false)).toList(),
        found.size() > size ? QuerySearch.tokenAfter(found.get(size - 1)) : "");
  }

  QueryView get(String id) {
    return view(find(id), slots.now(), /* detailed= */ true);
  }

  QueryView cancel(String id) {
    QueryFacts found = find(id);
    if (!rights.controls(found.session().userId())) {
      throw new AdminException(
          CallStatus.FORBIDDEN, null, "Another user's query needs a token with the role admin.");
    }
    Optional<TrackedQuery> query = recent.find(id);
    if (query.isPresent() && query.get().cancel()) {
      audit.record("CancelQuery", "query " + id + " in " + found.session(), "cancelled");
      Polling.until(Instant.now().plus(STOP_WAIT), () -> query.get().state() != State.RUNNING);
    }
    return view(query.map(TrackedQuery::facts).orElse(found), slots.now(), /* detailed= */ true);
  }

  private QueryFacts find(String id) {
    if (id.isEmpty()) {
      throw new InvalidFieldException("queryId", "is required");
    }
    return history
        .find(id)
        .filter(query -> rights.sees(query.session().userId()))
        .orElseThrow(
            () ->
                new AdminException(
                    CallStatus.NOT_FOUND, "queryId", "names no running or recent query"));
  }

  /** Printed lines may hold data, so they are only for the query's user and for admin. */
  private QueryView view(QueryFacts query, Load load, boolean detailed) {
    QueryTexts texts =
        rights.controls(query.session().userId()) ? query.texts() : query.texts().withoutOutput();
    Tasks tasks = tasksOf(query, load);
    Waiting waiting = query.state() == State.RUNNING ? waitOf(query, tasks, load) : null;
    return QueryView.of(query, texts, tasks, detailed, waiting);
  }

  private static Tasks tasksOf(QueryFacts facts, Load load) {
    return facts.state() == State.RUNNING
        ? load.byQuery().getOrDefault(facts.id(), Tasks.NONE)
        : Tasks.NONE;
  }

  private @Nullable Waiting waitOf(QueryFacts query, Tasks tasks, Load load) {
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
    } else if (recent.find(query.id()).filter(TrackedQuery::isIdle).isPresent()) {
      return waiting(Wait.Reason.DATA, "The stream waits for data, or for its next trigger.");
    }
    return null;
  }

  private static Waiting waiting(Wait.Reason reason, String detail) {
    return new Waiting(QueryView.label(reason), detail);
  }
}
