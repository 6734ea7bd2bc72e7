package dev.hearth.queries.store;

import dev.hearth.queries.Cost;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.UsageByUser;
import dev.hearth.secrecy.Mask;
import dev.hearth.store.Database;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The statements on one open history file. */
final class StoredQueries {
  static final String CUT_SHORT =
      "The server stopped abruptly, before it had recorded this query's end. Check what the query"
          + " wrote before you repeat it.";

  /** How many rows one step removes or masks, so that nobody waits long for the file. */
  static final int STEP = 100;

  private final Database database;
  private boolean recovered;

  StoredQueries(Database database) {
    this.database = database;
  }

  /** The first call also fails what an earlier run left running. A full disk can delay that. */
  void save(List<QueryFacts> queries) throws IOException {
    if (!recovered) {
      database.run(
          "UPDATE queries SET state = 'FAILED', error = ? WHERE state = 'RUNNING'", CUT_SHORT);
      recovered = true;
    }
    if (!queries.isEmpty()) {
      database.transaction(
          () -> {
            for (QueryFacts query : queries) {
              QueryRow.write(database, query);
            }
          });
    }
  }

  Optional<QueryFacts> findEnded(String id) throws IOException {
    String sql = QueryRow.select(true) + "WHERE id = ? AND state <> 'RUNNING'";
    return database.query(sql, QueryRow::read, id).stream().findAny();
  }

  /** The newest first, and without their plans. */
  List<QueryFacts> ended(QueryFilter filter, int limit) throws IOException {
    return read(Selection.of(database, filter, /* endedOnly= */ true, limit), false);
  }

  /** Masks one step of the filter's newest queries, and returns them as they were. */
  List<QueryFacts> mask(QueryFilter filter, Mask mask) throws IOException {
    List<QueryFacts> found =
        read(Selection.of(database, filter, /* endedOnly= */ false, STEP), true);
    save(
        found.stream()
            .filter(query -> !query.masked(mask).equals(query))
            .map(query -> query.masked(mask))
            .toList());
    return found;
  }

  /** SQLite zeroes what is replaced in the file, but its log still has the earlier pages. */
  void eraseLog() throws IOException {
    database.run("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** Ordered by user id. It reads only an index. */
  List<UsageByUser.Entry> usage(@Nullable String user, Instant since) throws IOException {
    long from = QueryFilter.micros(since);
    return database.query(
        """
        SELECT user_id, count(*), total(task_millis), total(input_bytes)
        FROM queries INDEXED BY by_user WHERE start >= ? %s GROUP BY user_id ORDER BY user_id"""
            .formatted(user == null ? "" : "AND user_id = ?"),
        row ->
            new UsageByUser.Entry(
                row.getString(1), row.getLong(2), new Cost(0, row.getLong(3), row.getLong(4), 0)),
        user == null ? new Object[] {from} : new Object[] {from, user});
  }

  /**
   * Removes one step of the queries that ended before the time, or of the oldest ones if the file
   * is too large. Returns whether there were any.
   */
  boolean trim(Instant endedBefore, long maxBytes) throws IOException {
    long bytes = number("PRAGMA page_count") * number("PRAGMA page_size");
    long limit = bytes > maxBytes ? Long.MAX_VALUE : QueryFilter.micros(endedBefore);
    database.run(
        """
        DELETE FROM queries WHERE start IN (SELECT start FROM queries NOT INDEXED
          WHERE start < ?1 AND start + 1000 * duration_millis < ?1 AND state <> 'RUNNING'
          ORDER BY start LIMIT ?2)""",
        limit,
        STEP);
    return number("SELECT changes()") > 0;
  }

  void close() throws IOException {
    database.close();
  }

  private List<QueryFacts> read(Selection rows, boolean withPlan) throws IOException {
    return database.query(
        QueryRow.select(withPlan) + "WHERE start IN (" + rows.sql() + ") ORDER BY start DESC",
        QueryRow::read,
        rows.arguments().toArray());
  }

  private long number(String sql) throws IOException {
    return database.query(sql, row -> row.getLong(1)).get(0);
  }
}
