package dev.hearth.durable.parts.views;

import dev.hearth.session.Session;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Analyzes one restored view from its recipe, after the views that it reads. */
final class ViewRebuilder {
  private final Session session;
  private final Map<SavedView, RestoredView> named = new HashMap<>();
  private final Map<SavedView, TemporaryViewRelation> made = new HashMap<>();

  ViewRebuilder(Session session) {
    this.session = session;
    for (TemporaryViewRelation view : TempViews.in(session.holder().session()).values()) {
      ViewTag note = ViewTag.of(view);
      if (note.restored != null) {
        named.put(note.saved(), note.restored);
      }
    }
  }

  LogicalPlan of(RestoredView view) {
    SavedView wanted = view.note.saved();
    named.put(wanted, view);
    for (SavedView next : SavedView.withAllRead(List.of(wanted), one -> known(one) == null)) {
      CatalogTable table = next.definition.table();
      made.put(
          next,
          new TemporaryViewRelation(
              table, Option.apply(table.viewText().isDefined() ? null : plan(next))));
    }
    LogicalPlan plan = view.planIfMade();
    if (plan == null) {
      throw new IllegalStateException("What it was made from has changed.");
    }
    return plan;
  }

  private @Nullable LogicalPlan known(SavedView saved) {
    RestoredView view = named.get(saved);
    return view == null ? null : view.planIfMade();
  }

  /**
   * Analyzes a definition, and gives the plan to its view only if it matches the stored
   * fingerprint. A mismatching plan is still returned, because a view that reads it has its own
   * check.
   */
  private LogicalPlan plan(SavedView saved) {
    LogicalPlan known = known(saved);
    if (known != null) {
      return known;
    }
    Recipe recipe = saved.definition.recipe();
    if (recipe == null) {
      throw new IllegalStateException(
          "The rows or the plan of %s were only in memory.".formatted(saved.definition.name()));
    }
    LogicalPlan plan;
    try (RecipeAnalyzer replica = new RecipeAnalyzer(session.holder())) {
      saved.reads.forEach(
          (name, read) -> TempViews.replace(replica.session(), name, made.get(read)));
      plan = bind(replica.analyze(saved.definition.name(), recipe), recipe, replica.session());
    }
    RestoredView view = named.get(saved);
    return view != null
            && FileListing.stillHold(recipe.listings(), plan)
            && PlanWalk.seeds(plan).equals(recipe.seeds())
            && PlanFingerprint.of(plan).matches(recipe.fingerprint())
        ? view.offer(plan)
        : plan;
  }

  /**
   * Restores a plan's random seeds and file listings, and points its file relations at the real
   * session, so that they read under its current confs.
   */
  @SuppressWarnings("ReferenceEquality")
  private LogicalPlan bind(LogicalPlan plan, Recipe recipe, SparkSession replica) {
    SparkSession spark = session.holder().session();
    Iterator<Long> seeds = recipe.seeds().iterator();
    Iterator<FileListing> listings = recipe.listings().iterator();
    return PlanWalk.mapFiles(
        PlanWalk.mapSeeds(plan, fresh -> seeds.hasNext() ? seeds.next() : fresh),
        (leaf, files) -> {
          FileListing old = listings.hasNext() ? listings.next() : null;
          FileIndex index =
              old == null || FileListing.isTable(leaf)
                  ? files.location()
                  : old.impose(files, replica);
          return index == files.location() && files.sparkSession() == spark
              ? files
              : new HadoopFsRelation(
                  index,
                  files.partitionSchema(),
                  files.dataSchema(),
                  files.bucketSpec(),
                  files.fileFormat(),
                  files.options(),
                  spark);
        });
  }
}
