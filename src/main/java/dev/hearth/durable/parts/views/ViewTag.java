package dev.hearth.durable.parts.views;

import dev.hearth.common.SessionOwned;
import dev.hearth.session.Session;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.OptionConverters;

/**
 * Links a live view to its {@link SavedView}. It is a tag on Spark's own plan node, so it survives
 * a rename, is shared with clones, and counts towards the session's memory.
 */
final class ViewTag implements SessionOwned {
  private static final TreeNodeTag<ViewTag> TAG = new TreeNodeTag<>("hearth.saved");

  /** Set only for a DataFrame view that was restored after a restart. */
  final @Nullable RestoredView restored;

  private SavedView saved;
  private List<FileIndex> indexes = List.of();

  /** Each index's map of files. A refresh replaces the map, so comparing identities detects it. */
  private List<Object> listed = List.of();

  private ViewTag(SavedView saved, @Nullable Session restoredIn) {
    this.saved = saved;
    this.restored = restoredIn == null ? null : new RestoredView(restoredIn, this);
  }

  /**
   * The view's tag, created if missing. An untagged view is a SQL view, or one whose origin is
   * unknown and which cannot be restored.
   */
  static ViewTag of(TemporaryViewRelation view) {
    synchronized (view) {
      return OptionConverters.toJava(view.getTagValue(TAG))
          .orElseGet(
              () ->
                  attach(
                      view,
                      SavedView.of(ViewDefinition.of(view.tableMeta(), null), Map.of()),
                      null));
    }
  }

  static ViewTag attach(TemporaryViewRelation view, SavedView saved, @Nullable Session restoredIn) {
    ViewTag note = new ViewTag(saved, restoredIn);
    view.setTagValue(TAG, note);
    return note;
  }

  /** Watches the plan's file indexes, so that the recipe's listings are updated after a refresh. */
  synchronized void watch(LogicalPlan plan) {
    indexes = PlanWalk.files(plan).stream().map(HadoopFsRelation::location).toList();
    listed = indexes.stream().map(ViewTag::filesOf).toList();
  }

  synchronized SavedView saved() {
    Recipe recipe = saved.definition.recipe();
    if (recipe != null && isRefreshed()) {
      listed = indexes.stream().map(ViewTag::filesOf).toList();
      List<FileListing> listings = indexes.stream().map(FileListing::of).toList();
      if (!listings.equals(recipe.listings())) {
        saved = SavedView.of(saved.definition.with(recipe.with(listings)), saved.reads);
      }
    }
    return saved;
  }

  @SuppressWarnings("ReferenceEquality") // Must be cheap: it runs after every request.
  private boolean isRefreshed() {
    for (int index = 0; index < indexes.size(); index++) {
      if (filesOf(indexes.get(index)) != listed.get(index)) {
        return true;
      }
    }
    return false;
  }

  private static Object filesOf(FileIndex index) {
    return index instanceof InMemoryFileIndex listed ? listed.leafFiles() : index;
  }
}
