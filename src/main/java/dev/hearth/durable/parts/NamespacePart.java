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
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/** The current catalog, database and path. */
@Singleton
final class NamespacePart implements Part<Namespace> {
  @Override
  public PartKind kind() {
    return PartKind.NAMESPACE;
  }

  @Override
  public Map<String, Namespace> entries(Session session) {
    SparkSession spark = session.holder().session();
    Namespace current = Catalogs.inUse(spark) ? Namespace.of(spark) : Namespace.DEFAULT;
    return current.equals(Namespace.DEFAULT) ? Map.of() : Map.of("current", current);
  }

  @Override
  public void encode(Session session, String name, Namespace entry, OutputStream out)
      throws IOException {
    StoredJson.write(entry, out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    StoredJson.read(stored.get(0), Namespace.class).install(session.holder().session());
  }

  @Override
  public void undo(Session session, String name, @Nullable Namespace written) {
    (written == null ? Namespace.DEFAULT : written).install(session.holder().session());
  }
}
