package dev.hearth.durable.parts;

import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.StoredEntry;
import dev.hearth.session.Session;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.execution.datasources.v2.python.UserDefinedPythonDataSource;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The Python data sources that a session has registered. */
@Singleton
final class DataSourcesPart implements Part<UserDefinedPythonDataSource> {
  @Override
  public PartKind kind() {
    return PartKind.DATA_SOURCE;
  }

  @Override
  public Map<String, UserDefinedPythonDataSource> entries(Session session) {
    return Map.copyOf(PythonSource.allIn(session.holder().session()));
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Registering creates a new object, and equals() is slow.
  public boolean same(UserDefinedPythonDataSource written, UserDefinedPythonDataSource live) {
    return written == live;
  }

  @Override
  public void encode(
      Session session, String name, UserDefinedPythonDataSource entry, OutputStream out)
      throws IOException {
    StoredJson.write(PythonSource.of(name, entry), out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    SparkConnectPlanner planner = new SparkConnectPlanner(session.holder(), Option.empty());
    for (StoredEntry entry : stored) {
      StoredJson.read(entry, PythonSource.class).install(planner);
    }
  }

  @Override
  public void undo(Session session, String name, @Nullable UserDefinedPythonDataSource written) {
    Catalogs.replace(PythonSource.allIn(session.holder().session()), name, written);
  }
}
