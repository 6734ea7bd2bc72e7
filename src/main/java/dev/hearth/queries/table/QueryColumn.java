package dev.hearth.queries.table;

import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import com.google.common.base.Strings;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.store.QueryFilter;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A column of the table. They are the fields that the admin API lists, under the same names. */
record QueryColumn(String name, DataType type, Function<QueryFacts, @Nullable Object> value) {
  private static final List<QueryColumn> ALL =
      List.of(
          new QueryColumn("queryId", StringType, QueryFacts::id),
          new QueryColumn("userId", StringType, query -> query.session().userId()),
          new QueryColumn("sessionId", StringType, query -> query.session().sessionId()),
          new QueryColumn("appName", StringType, query -> query.texts().labels().appName()),
          new QueryColumn(
              "tags", createArrayType(StringType), query -> query.texts().labels().tags()),
          new QueryColumn("kind", StringType, query -> label(query.kind())),
          new QueryColumn("state", StringType, query -> label(query.state())),
          new QueryColumn("text", StringType, query -> query.texts().text()),
          new QueryColumn("startTime", TimestampType, QueryColumn::start),
          new QueryColumn("durationMillis", LongType, QueryFacts::durationMillis),
          new QueryColumn("taskMillis", LongType, query -> query.cost().taskMillis()),
          new QueryColumn("inputBytes", LongType, query -> query.cost().inputBytes()),
          new QueryColumn("tasksDone", LongType, query -> query.cost().tasksDone()),
          new QueryColumn("tasksToDo", LongType, QueryFacts::tasksUndone),
          new QueryColumn("error", StringType, query -> query.texts().errorText()),
          new QueryColumn(
              "output", StringType, query -> Strings.emptyToNull(query.texts().output())));

  static StructType schema() {
    StructType schema = new StructType();
    for (QueryColumn column : ALL) {
      schema = schema.add(column.name, column.type);
    }
    return schema;
  }

  static QueryColumn named(String name) {
    return ALL.stream().filter(column -> column.name.equals(name)).findAny().orElseThrow();
  }

  static long start(QueryFacts query) {
    return QueryFilter.micros(query.startTime());
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
