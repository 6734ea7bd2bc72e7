package dev.hearth.queries.store;

import com.google.common.math.LongMath;
import dev.hearth.common.SessionId;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.QueryLabels;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Which queries are sought. Null and the empty string turn a filter off, except that the empty user
 * id is a real one.
 *
 * @param sessionId a session's id, or its start
 * @param from the earliest start, in {@link #micros}
 * @param before the first start that is too late. No two queries share one, so it continues a page
 */
public record QueryFilter(
    @Nullable String user,
    String sessionId,
    @Nullable State state,
    String appName,
    String tag,
    long from,
    long before) {

  /** Microseconds since 1970, which is also how Spark holds a timestamp. */
  public static long micros(Instant time) {
    return LongMath.saturatedAdd(
        TimeUnit.SECONDS.toMicros(time.getEpochSecond()), time.getNano() / 1000);
  }

  static QueryFilter of(SessionId session, long before) {
    return new QueryFilter(session.userId(), session.sessionId(), null, "", "", 0, before);
  }

  /** The filters that need none of a query's texts. */
  boolean admits(SessionId session, Instant start) {
    return (user == null || user.equals(session.userId()))
        && session.sessionId().startsWith(sessionId)
        && from <= micros(start)
        && micros(start) < before;
  }

  boolean admits(QueryFacts query) {
    QueryLabels labels = query.texts().labels();
    return admits(query.session(), query.startTime())
        && (state == null || state == query.state())
        && (appName.isEmpty() || appName.equals(labels.appName()))
        && (tag.isEmpty() || labels.tags().contains(tag));
  }
}
