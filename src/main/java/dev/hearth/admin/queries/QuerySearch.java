package dev.hearth.admin.queries;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.InvalidFieldException;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.TrackedQuery;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which queries to list. The empty user id exists, so null leaves out that filter, and the empty
 * string leaves out the others.
 */
record QuerySearch(
    @Nullable String user, String sessionId, String state, int pageSize, String pageToken) {
  private static final int DEFAULT_PAGE_SIZE = 100;
  private static final int MAX_PAGE_SIZE = 1000;
  private static final String TOKEN_VERSION = "1";

  /** A place in the order. A serial number would tell one user how much the others run. */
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
    if (pageSize < 0) {
      throw new InvalidFieldException("pageSize", "must not be negative");
    }
    pageSize = pageSize == 0 ? DEFAULT_PAGE_SIZE : Math.min(pageSize, MAX_PAGE_SIZE);
  }

  /** Those after the token that pass the filters, the newest first. */
  Stream<TrackedQuery> select(Stream<TrackedQuery> all) {
    return all.filter(afterToken())
        .filter(query -> user == null || user.equals(query.session().userId()))
        .filter(query -> sessionId.isEmpty() || sessionId.equals(query.session().sessionId()))
        .filter(query -> admits(query.state()))
        .sorted(Comparator.comparing(Position::of, Position.NEWEST_FIRST));
  }

  boolean admits(State found) {
    return state.isEmpty() || state.equals(QueryView.label(found));
  }

  static String tokenAfter(TrackedQuery last) {
    String text = String.join(" ", TOKEN_VERSION, last.startTime().toString(), last.id());
    return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
  }

  private Predicate<TrackedQuery> afterToken() {
    if (pageToken.isEmpty()) {
      return query -> true;
    }
    try {
      String[] parts = new String(Base64.getUrlDecoder().decode(pageToken), UTF_8).split(" ", 3);
      if (parts.length == 3 && parts[0].equals(TOKEN_VERSION)) {
        Position last = new Position(Instant.parse(parts[1]), parts[2]);
        return query -> Position.NEWEST_FIRST.compare(Position.of(query), last) > 0;
      }
    } catch (IllegalArgumentException | DateTimeException e) {
      throw malformedToken();
    }
    throw malformedToken();
  }

  private static InvalidFieldException malformedToken() {
    return new InvalidFieldException("pageToken", "is not a token that an earlier page gave");
  }
}
