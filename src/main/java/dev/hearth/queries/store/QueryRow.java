package dev.hearth.queries.store;

import com.google.common.base.Splitter;
import dev.hearth.common.SessionId;
import dev.hearth.queries.Cost;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.QueryLabels;
import dev.hearth.queries.QueryTexts;
import dev.hearth.queries.ShortError;
import dev.hearth.store.Database;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.sqlite.SQLiteErrorCode;

/** The stored form of a query. Its key is its start, so the table is in the order of time. */
final class QueryRow {
  /** The long texts come last, so that reading the others seldom leaves a row's first page. */
  private static final String TABLE =
      """
      CREATE TABLE queries (
        start INTEGER PRIMARY KEY, id TEXT, user_id TEXT, session_id TEXT, kind TEXT, state TEXT,
        app_name TEXT, duration_millis INTEGER, tasks_done INTEGER, task_millis INTEGER,
        input_bytes INTEGER, python_millis INTEGER, tasks_undone INTEGER,
        text TEXT, error TEXT, error_output TEXT, output TEXT, plan TEXT)""";

  static final Database.Format FORMAT =
      new Database.Format(
          1,
          List.of(
              TABLE,
              "CREATE INDEX by_id ON queries (id)",
              "CREATE INDEX by_user ON queries (user_id, start, task_millis, input_bytes)",
              "CREATE INDEX by_session ON queries (" + Selection.SHORT_SESSION + ", start, state)",
              "CREATE INDEX by_state ON queries (state)",
              "CREATE INDEX by_app ON queries (app_name)",
              """
              CREATE TABLE tags (start INTEGER REFERENCES queries ON DELETE CASCADE, tag TEXT,
                PRIMARY KEY (start, tag)) WITHOUT ROWID""",
              "CREATE INDEX by_tag ON tags (tag, start)"),
          "begin a new history");

  private QueryRow() {}

  /** The start of a statement whose rows {@link #read} takes. */
  static String select(boolean withPlan) {
    return """
        SELECT start, id, user_id, session_id, kind, state, app_name, duration_millis, tasks_done,
          task_millis, input_bytes, python_millis, tasks_undone, text, error, error_output, output,
          (SELECT coalesce(group_concat(tag), '') FROM tags WHERE start = shown.start) AS tags,
          %s AS plan FROM queries AS shown
        """
        .formatted(withPlan ? "plan" : "''");
  }

  /** Replaces what was stored of the query. */
  static void write(Database database, QueryFacts query) throws IOException {
    long start = QueryFilter.micros(query.startTime());
    QueryTexts texts = query.texts();
    ShortError error = texts.error();
    database.run(
        "REPLACE INTO queries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        start,
        query.id(),
        query.session().userId(),
        query.session().sessionId(),
        query.kind().name(),
        query.state().name(),
        texts.labels().appName(),
        query.durationMillis(),
        query.cost().tasksDone(),
        query.cost().taskMillis(),
        query.cost().inputBytes(),
        query.cost().pythonMillis(),
        query.tasksUndone(),
        texts.text(),
        error == null ? null : error.message(),
        error == null ? "" : error.output(),
        texts.output(),
        texts.plan());
    for (String tag : texts.labels().tags()) {
      database.run("REPLACE INTO tags VALUES (?, ?)", start, tag);
    }
  }

  static QueryFacts read(ResultSet row) throws SQLException {
    try {
      return new QueryFacts(
          row.getString("id"),
          new SessionId(row.getString("user_id"), row.getString("session_id")),
          Kind.valueOf(row.getString("kind")),
          State.valueOf(row.getString("state")),
          Instant.EPOCH.plus(row.getLong("start"), ChronoUnit.MICROS),
          row.getLong("duration_millis"),
          new Cost(
              row.getLong("tasks_done"),
              row.getLong("task_millis"),
              row.getLong("input_bytes"),
              row.getLong("python_millis")),
          row.getLong("tasks_undone"),
          texts(row));
    } catch (RuntimeException e) {
      // SQLite checks the structure of its pages, but not the values in them.
      throw new SQLException("a row is unreadable", null, SQLiteErrorCode.SQLITE_CORRUPT.code, e);
    }
  }

  private static QueryTexts texts(ResultSet row) throws SQLException {
    List<String> tags = Splitter.on(',').omitEmptyStrings().splitToList(row.getString("tags"));
    String error = row.getString("error");
    return new QueryTexts(
        new QueryLabels(row.getString("app_name"), tags),
        row.getString("text"),
        row.getString("plan"),
        error == null ? null : new ShortError(error, row.getString("error_output")),
        row.getString("output"));
  }
}
