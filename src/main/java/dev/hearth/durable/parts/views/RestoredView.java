package dev.hearth.durable.parts.views;

import com.google.common.base.Throwables;
import dev.hearth.common.SessionOwned;
import dev.hearth.session.Session;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.Call;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A DataFrame view after a restart. Its plan is rebuilt when a query first needs it, because that
 * may list files, open the metastore or start Python. Until then only a placeholder exists, which
 * stays in Spark's catalog.
 */
final class RestoredView implements SessionOwned {
  final Session session;
  final ViewTag note;
  private volatile @Nullable LogicalPlan made;

  RestoredView(Session session, ViewTag note) {
    this.session = session;
    this.note = note;
  }

  /**
   * The catalog entry for a stored view: complete for a SQL view, a placeholder for a DataFrame
   * view.
   */
  static TemporaryViewRelation standIn(SavedView saved, Session session) {
    CatalogTable table = saved.definition.table();
    boolean hasText = table.viewText().isDefined();
    TemporaryViewRelation view =
        new TemporaryViewRelation(
            table, Option.apply(hasText ? null : LostRelation.of(table, "It has no plan.")));
    ViewTag.attach(view, saved, hasText ? null : session);
    return view;
  }

  /** Substitutes the rebuilt plan for the placeholder when Spark reads a temporary view. */
  static View read(Call call) throws InterruptedException {
    TemporaryViewRelation view = call.argument(0);
    RestoredView restored = ViewTag.of(view).restored;
    return restored == null
        ? call.proceed()
        : call.proceedWith(
            new TemporaryViewRelation(view.tableMeta(), Option.apply(restored.plan(view))));
  }

  @Nullable LogicalPlan planIfMade() {
    return made;
  }

  /** Sets the plan unless a concurrent query already has, and returns the one that won. */
  synchronized LogicalPlan offer(LogicalPlan plan) {
    if (made == null) {
      note.watch(plan);
      made = plan;
    }
    return made;
  }

  /**
   * Rebuilds without a lock, because the caller may hold the catalog's and could deadlock. A failed
   * rebuild is retried at the next use.
   */
  private LogicalPlan plan(TemporaryViewRelation view) throws InterruptedException {
    try {
      LogicalPlan plan = made;
      return plan != null ? plan : new ViewRebuilder(session).of(this);
    } catch (Exception | LinkageError e) {
      Throwables.throwIfInstanceOf(e, InterruptedException.class);
      // A view whose table was revoked is not lost. It works again after a grant.
      return Forbidden.in(e)
          .map(refusal -> LostRelation.failing(view.tableMeta(), () -> refusal))
          .orElseGet(() -> LostRelation.of(view.tableMeta(), String.valueOf(e.getMessage())));
    }
  }
}
