package dev.hearth.durable.parts.views;

import com.google.common.base.Throwables;
import dev.hearth.common.Weighed;
import dev.hearth.session.Session;
import dev.hearth.spark.hooks.Call;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The plan of a DataFrame's view after a restart. It is made when a query first needs it, because
 * that may list files, open the metastore or start Python. Spark's catalog holds a stand-in.
 */
final class RestoredView implements Weighed {
  final Session session;
  final ViewNote note;
  private volatile @Nullable LogicalPlan made;

  RestoredView(Session session, ViewNote note) {
    this.session = session;
    this.note = note;
  }

  /** What the catalog holds for a definition. */
  static TemporaryViewRelation standIn(SavedView saved, Session session) {
    CatalogTable table = saved.definition.table();
    boolean hasText = table.viewText().isDefined();
    TemporaryViewRelation view =
        new TemporaryViewRelation(
            table, Option.apply(hasText ? null : LostRelation.of(table, "It has no plan.")));
    ViewNote.attach(view, saved, hasText ? null : session);
    return view;
  }

  /** Runs where Spark turns an entry of the catalog into a plan. */
  static View read(Call call) throws InterruptedException {
    TemporaryViewRelation view = call.argument(0);
    RestoredView restored = ViewNote.of(view).restored;
    return restored == null
        ? call.proceed()
        : call.proceedWith(
            new TemporaryViewRelation(view.tableMeta(), Option.apply(restored.plan(view))));
  }

  @Nullable LogicalPlan planIfMade() {
    return made;
  }

  /** Takes its plan, unless another query was quicker. */
  synchronized LogicalPlan offer(LogicalPlan plan) {
    if (made == null) {
      note.watch(plan);
      made = plan;
    }
    return made;
  }

  /**
   * No lock is taken, since the caller may have the catalog's. A failure is tried again next time.
   */
  private LogicalPlan plan(TemporaryViewRelation view) throws InterruptedException {
    try {
      LogicalPlan plan = made;
      return plan != null ? plan : new Rebuild(session).of(this);
    } catch (Exception | LinkageError e) {
      Throwables.throwIfInstanceOf(e, InterruptedException.class);
      return LostRelation.of(view.tableMeta(), String.valueOf(e.getMessage()));
    }
  }
}
