package dev.hearth.admin.queries;

import dev.hearth.admin.Paging;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.TrackedQuery;
import java.time.Instant;
import java.util.Comparator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The filters and the page of a query listing. An empty string turns a filter off, except {@code
 * user}, where null does, because the empty user id exists.
 */
record QuerySearch(
    @Nullable String user, String sessionId, String state, int pageSize, String pageToken) {

  /** The sort key. It is not a serial number, which would show a user how much others run. */
  private record Position(Instant start, String id) {
    static final Comparator<Position> NEWEST_FIRST =
        Comparator.comparing(Position::start).thenComparing(Position::id).reversed();

    static Position of(TrackedQuery query) {
      return new Position(query.startTime(), query.id());
    }
  }

  QuerySearch {
    if (!state.isEmpty()
        && Stream.of(State.values()).map(QueryView::label).noneMatch(state::equals)) {
      throw new InvalidFieldException("state", "must be running, finished, failed or cancelled");
    }
    pageSize = Paging.size(pageSize);
  }

  /** Those after the token that pass the filters, the newest first. */
  Stream<TrackedQuery> select(Stream<TrackedQuery> all) {
    return all.filter(afterToken())
        .filter(query -> user == null || user.equals(query.session().userId()))
        .filter(query -> query.session().sessionId().startsWith(sessionId))
        .filter(query -> admits(QueryView.label(query.state())))
        .sorted(Comparator.comparing(Position::of, Position.NEWEST_FIRST));
  }

  boolean admits(String found) {
    return state.isEmpty() || state.equals(found);
  }

  static String tokenAfter(TrackedQuery last) {
    return Paging.token(" ", last.startTime().toString(), last.id());
  }

  private Predicate<TrackedQuery> afterToken() {
    if (pageToken.isEmpty()) {
      return query -> true;
    }
    Position last =
        Paging.key(pageToken, " ", (start, id) -> new Position(Instant.parse(start), id));
    return query -> Position.NEWEST_FIRST.compare(Position.of(query), last) > 0;
  }
}
