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
import org.apache.spark.sql.catalyst.catalog.VariableDefinition;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/** The variables of DECLARE and SET VARIABLE. */
@Singleton
final class SqlVariablesPart implements Part<VariableDefinition> {
  @Override
  public PartKind kind() {
    return PartKind.SQL_VARIABLE;
  }

  @Override
  public Map<String, VariableDefinition> entries(Session session) {
    SparkSession spark = session.holder().session();
    return Catalogs.inUse(spark) ? SqlVariable.allIn(spark) : Map.of();
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // SET creates a new object, and equals() is slow.
  public boolean same(VariableDefinition written, VariableDefinition live) {
    return written == live;
  }

  @Override
  public void encode(Session session, String name, VariableDefinition entry, OutputStream out)
      throws IOException {
    StoredJson.write(SqlVariable.of(name, entry), out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    for (StoredEntry entry : stored) {
      SqlVariable variable = StoredJson.read(entry, SqlVariable.class);
      try {
        variable.install(session.holder().session());
      } catch (Exception | LinkageError e) {
        // The class of a user-defined type is gone.
        Losses.tellOnce(session, "the variable " + variable.name(), "Declare it again.");
      }
    }
  }

  @Override
  public void undo(Session session, String name, @Nullable VariableDefinition written) {
    SqlVariable.replace(session.holder().session(), name, written);
  }
}
