package dev.hearth.durable.parts.views;

import dev.hearth.durable.RestartErrors;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.function.Supplier;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.StructType;

/**
 * A placeholder for a view that cannot be restored. It can be listed, dropped and replaced, but
 * reading it fails with the reason.
 */
final class LostRelation extends BaseRelation implements TableScan {
  private final CatalogTable view;
  private final Supplier<Throwable> error;

  private LostRelation(CatalogTable view, Supplier<Throwable> error) {
    this.view = view;
    this.error = error;
  }

  static LogicalPlan of(CatalogTable view, String cause) {
    return failing(
        view,
        () ->
            RestartErrors.lost(
                "the view " + view.identifier().table(), "Create it again. The cause: " + cause));
  }

  static LogicalPlan failing(CatalogTable view, Supplier<Throwable> error) {
    return LogicalRelation$.MODULE$.apply(new LostRelation(view, error), false);
  }

  @Override
  public SQLContext sqlContext() {
    return SparkSession.active().sqlContext();
  }

  @Override
  public StructType schema() {
    return view.schema();
  }

  @Override
  public RDD<Row> buildScan() {
    throw SparkErrors.rethrow(error.get());
  }
}
