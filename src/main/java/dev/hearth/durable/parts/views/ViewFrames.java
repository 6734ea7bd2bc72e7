package dev.hearth.durable.parts.views;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.classic.SparkSession;

/** The DataFrames behind a session's views. */
public final class ViewFrames {
  private ViewFrames() {}

  /**
   * Those of the restored views that a text names and that are still to be analyzed, and of the
   * views that these read.
   *
   * @param text in lower case
   */
  public static List<Relation> behind(SparkSession spark, String text) {
    List<SavedView> named = new ArrayList<>();
    TempViews.in(spark)
        .forEach(
            (name, view) -> {
              ViewNote note = ViewNote.of(view);
              if (note.restored != null
                  && note.restored.planIfMade() == null
                  && text.contains(name.toLowerCase(Locale.ROOT))) {
                named.add(note.saved());
              }
            });
    List<Relation> frames = new ArrayList<>();
    for (SavedView saved : SavedView.withAllRead(named, any -> true)) {
      Recipe recipe = saved.definition.recipe();
      if (recipe != null) {
        frames.add(recipe.parsed());
      }
    }
    return frames;
  }
}
