package dev.hearth.durable.parts.views;

import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.StoredEntry;
import dev.hearth.durable.parts.Catalogs;
import dev.hearth.durable.parts.StoredJson;
import dev.hearth.session.Session;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A session's temporary views. There is one entry for each definition that is still needed, and one
 * for each view name, which holds the id of its definition.
 */
@Singleton
final class ViewsPart implements Part<ViewsPart.Entry> {
  private static final String NAME = "name/";

  /**
   * @param view null unless this is the entry of a name
   */
  record Entry(SavedView saved, @Nullable TemporaryViewRelation view) {}

  @Override
  public PartKind kind() {
    return PartKind.VIEW;
  }

  @Override
  public Map<String, Entry> entries(Session session) {
    if (!Catalogs.inUse(session.holder().session())) {
      return Map.of();
    }
    Map<String, Entry> entries = new HashMap<>();
    TempViews.in(session.holder().session())
        .forEach((name, view) -> entries.put(NAME + name, entryOf(session, name, view)));
    List<SavedView> named = entries.values().stream().map(Entry::saved).toList();
    SavedView.withAllRead(named, any -> true)
        .forEach(saved -> entries.put(saved.id, new Entry(saved, null)));
    return entries;
  }

  @Override
  public boolean same(Entry written, Entry live) {
    return written.saved().id.equals(live.saved().id);
  }

  @Override
  public void encode(Session session, String name, Entry entry, OutputStream out)
      throws IOException {
    StoredJson.write(entry.view() == null ? entry.saved().definition : entry.saved().id, out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    Map<String, String> ids = new HashMap<>();
    Map<String, SavedView> byId = new HashMap<>();
    for (StoredEntry entry : stored) {
      String key = entry.name();
      if (key.startsWith(NAME)) {
        ids.put(key.substring(NAME.length()), StoredJson.read(entry, String.class));
      } else {
        byId.put(key, new SavedView(key, StoredJson.read(entry, ViewDefinition.class)));
      }
    }
    Function<String, SavedView> find =
        id -> Objects.requireNonNull(byId.get(id), "The record lacks a view's definition");
    for (SavedView saved : byId.values()) {
      Recipe recipe = saved.definition.recipe();
      if (recipe != null) {
        recipe.views().forEach((name, id) -> saved.reads.put(name, find.apply(id)));
      }
    }
    SparkSession spark = session.holder().session();
    ids.forEach(
        (name, id) ->
            TempViews.replace(spark, name, RestoredView.standIn(find.apply(id), session)));
  }

  @Override
  public void undo(Session session, String name, @Nullable Entry written) {
    if (name.startsWith(NAME)) {
      TempViews.replace(
          session.holder().session(),
          name.substring(NAME.length()),
          written == null ? null : written.view());
    }
  }

  /**
   * The entry for a view name. A clone that inherited a view which is not rebuilt yet gets its own
   * placeholder here, because the parent session may close first.
   */
  private static Entry entryOf(Session session, String name, TemporaryViewRelation view) {
    SavedView saved = ViewTag.of(view).saved();
    RestoredView inherited = ViewTag.of(view).restored;
    if (inherited != null && inherited.planIfMade() == null && !inherited.session.equals(session)) {
      TemporaryViewRelation own = RestoredView.standIn(saved, session);
      TempViews.replace(session.holder().session(), name, own);
      return new Entry(saved, own);
    }
    return new Entry(saved, view);
  }
}
