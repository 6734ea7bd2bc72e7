package dev.hearth.admin.queries;

import dev.hearth.admin.Paging;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.store.QueryFilter;
import java.time.Instant;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The filters and the page of a query listing. An empty string turns a filter off, except {@code
 * user}, where null does, because the empty user id exists.
 */
record QuerySearch(
    @Nullable String user,
    String sessionId,
    String state,
    String appName,
    String tag,
    int pageSize,
    String pageToken) {

  QuerySearch {
    if (!state.isEmpty()
        && Stream.of(State.values()).map(QueryView::label).noneMatch(state::equals)) {
      throw new InvalidFieldException("state", "must be running, finished, failed or cancelled");
    }
    pageSize = Paging.size(pageSize);
  }

  /** The queries after the token, for a caller who sees only one user's, or with null all. */
  QueryFilter filter(@Nullable String onlyUser) {
    return new QueryFilter(
        onlyUser == null ? user : onlyUser,
        sessionId,
        state.isEmpty() ? null : State.valueOf(state.toUpperCase(Locale.ROOT)),
        appName,
        tag,
        0,
        pageToken.isEmpty()
            ? Long.MAX_VALUE
            : Paging.key(pageToken, " ", (start, id) -> QueryFilter.micros(Instant.parse(start))));
  }

  /** It holds a time. A serial number would show a user how much others run. */
  static String tokenAfter(QueryFacts last) {
    return Paging.token(" ", last.startTime().toString(), last.id());
  }
}
