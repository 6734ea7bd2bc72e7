package dev.hearth.queries.store;

import dev.hearth.store.Database;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The SQL that finds the starts of a filter's newest rows. Each filter has an index in the order of
 * time, so a page costs the same however long the history is. Of several filters, the one with the
 * fewest rows leads. SQLite cannot choose it: it knows only averages, and users differ too much.
 */
record Selection(String sql, List<Object> arguments) {
  /** How much of a session's id is indexed. The console shows as much. */
  static final int SHORT_ID = 8;

  static final String SHORT_SESSION = "substr(session_id, 1, " + SHORT_ID + ")";

  /** Filters are compared by how far back this many of their rows reach. */
  private static final int SAMPLE = 300;

  /** One filter: the rows as its index leads to them, and the condition that the index answers. */
  private record Way(String source, String condition, List<String> values) {
    Way(String source, String condition, String... values) {
      this(source, condition, List.of(values));
    }
  }

  static Selection of(Database database, QueryFilter filter, boolean endedOnly, int limit)
      throws IOException {
    List<Way> ways = waysTo(filter);
    Way lead = ways.size() == 1 ? ways.get(0) : sparsest(database, ways, filter);
    List<String> conditions = new ArrayList<>(List.of("start >= ? AND start < ?"));
    List<Object> arguments = new ArrayList<>(List.of(filter.from(), filter.before()));
    for (Way way : ways) {
      conditions.add(
          way.equals(lead) || !way.source().startsWith("tags")
              ? way.condition()
              : "EXISTS (SELECT 1 FROM tags WHERE tags.start = queries.start AND tag = ?)");
      arguments.addAll(way.values());
    }
    if (filter.sessionId().length() > SHORT_ID) {
      conditions.add("instr(session_id, ?) = 1");
      arguments.add(filter.sessionId());
    }
    if (endedOnly) {
      conditions.add("state <> 'RUNNING'");
    }
    return new Selection(
        "SELECT start FROM %s WHERE %s ORDER BY start DESC LIMIT %d"
            .formatted(lead.source(), String.join(" AND ", conditions), limit),
        arguments);
  }

  private static List<Way> waysTo(QueryFilter filter) {
    List<Way> ways = new ArrayList<>();
    if (filter.user() != null) {
      ways.add(new Way("queries INDEXED BY by_user", "user_id = ?", filter.user()));
    }
    if (!filter.sessionId().isEmpty()) {
      ways.add(bySession(filter.sessionId()));
    }
    if (filter.state() != null) {
      ways.add(new Way("queries INDEXED BY by_state", "state = ?", filter.state().name()));
    }
    if (!filter.appName().isEmpty()) {
      ways.add(new Way("queries INDEXED BY by_app", "app_name = ?", filter.appName()));
    }
    if (!filter.tag().isEmpty()) {
      String source = "tags INDEXED BY by_tag CROSS JOIN queries NOT INDEXED USING (start)";
      ways.add(new Way(source, "tag = ?", filter.tag()));
    }
    return ways;
  }

  /** A shorter start of an id may name many sessions, whose rows then have to be sorted. */
  private static Way bySession(String id) {
    String source = "queries INDEXED BY by_session";
    return id.length() >= SHORT_ID
        ? new Way(source, SHORT_SESSION + " = ?", id.substring(0, SHORT_ID))
        : new Way(source, SHORT_SESSION + " BETWEEN ? AND ?", id, id + Character.MAX_VALUE);
  }

  private static Way sparsest(Database database, List<Way> ways, QueryFilter filter)
      throws IOException {
    Way best = new Way("queries NOT INDEXED", "true");
    long earliest = Long.MAX_VALUE;
    for (Way way : ways) {
      List<Object> arguments = new ArrayList<>(way.values());
      arguments.add(filter.before());
      List<Long> reach =
          database.query(
              "SELECT start FROM %s WHERE %s AND start < ? ORDER BY start DESC LIMIT 1 OFFSET %d"
                  .formatted(way.source(), way.condition(), SAMPLE),
              row -> row.getLong(1),
              arguments.toArray());
      if (reach.isEmpty()) {
        return way;
      } else if (reach.get(0) < earliest) {
        earliest = reach.get(0);
        best = way;
      }
    }
    return best;
  }
}
