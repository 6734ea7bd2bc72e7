package dev.hearth.arrow.udf;

import dev.hearth.arrow.column.Layout;
import dev.hearth.arrow.plan.Batches;
import dev.hearth.arrow.plan.PartitionFunction;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.JobArtifactSet;
import org.apache.spark.JobArtifactState;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.python.ArrowEvalPythonExec;
import org.apache.spark.sql.execution.python.ArrowPythonRunner;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Evaluates scalar Arrow-based UDFs over columns.
 *
 * <p>It replaces the columnar half of Spark's {@link ArrowEvalPythonExec}, which cannot be fixed
 * from outside. That operator writes an init message that the worker misreads, copies every column
 * into rows and back, keeps vectors that their source may free, and expects one result batch for
 * each input batch.
 *
 * <p>Spark copies plans by reflection, so {@link #productElement} must return the constructor's
 * arguments in order.
 */
public final class ColumnarArrowEvalPythonExec extends SparkPlan {
  private static final long serialVersionUID = 1;

  private final Seq<PythonUDF> udfs;
  private final Seq<Attribute> results;
  private final Seq<Attribute> kept;
  private final SparkPlan child;
  private final int evalType;
  private final Option<String> artifactId =
      JobArtifactSet.getCurrentJobArtifactState().map(JobArtifactState::uuid);
  private @Nullable Map<String, SQLMetric> metrics;

  /** The output is {@code kept}, some of the child's columns, followed by {@code results}. */
  public ColumnarArrowEvalPythonExec(
      Seq<PythonUDF> udfs,
      Seq<Attribute> results,
      Seq<Attribute> kept,
      SparkPlan child,
      int evalType) {
    this.udfs = udfs;
    this.results = results;
    this.kept = kept;
    this.child = child;
    this.evalType = evalType;
  }

  SparkPlan child() {
    return child;
  }

  /** The same operator, without the columns that nothing above it reads. */
  SparkPlan keepingOnly(AttributeSet wanted) {
    return copy(scalaList(stream(kept).filter(wanted::contains)), child);
  }

  @Override
  public Seq<Attribute> output() {
    return scalaList(Stream.concat(stream(kept), stream(results)));
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(results.toList().<Expression>map(result -> result));
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  /**
   * Offers rows if a column is nested, because Spark's {@code ColumnarArray} and {@code
   * ColumnarRow} cannot read or copy every type. Flat columns stay columnar, which is faster for
   * the generated code above.
   */
  @Override
  public boolean supportsRowBased() {
    return Layout.of(output()).stream().anyMatch(Layout::isNested);
  }

  @Override
  public Option<Seq<String>> vectorTypes() {
    return Batches.vectorTypes(kept.size() + results.size());
  }

  @Override
  public synchronized Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      // A new instance of Spark's operator has a fresh set of the usual Python metrics.
      metrics = new ArrowEvalPythonExec(udfs, results, child, evalType).metrics();
    }
    return metrics;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return Batches.toRows(doExecuteColumnar(), output());
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    RunnerSettings worker =
        new RunnerSettings(
            evalType,
            conf().sessionLocalTimeZone(),
            conf().arrowUseLargeVarTypes(),
            ArrowPythonRunner.getPythonRunnerConfMap(conf()),
            metrics(),
            artifactId,
            conf().pythonWorkerLoggingEnabled()
                ? Option.apply(session().sessionUUID())
                : Option.empty());
    Evaluation evaluation =
        new Evaluation(
            udfs,
            child.output(),
            kept,
            results,
            worker,
            BatchLimits.of(conf(), evalType, Layout.of(results)));
    return child.supportsColumnar()
        ? PartitionFunction.map(
            child.executeColumnar(), evaluation::overBatches, ColumnarBatch.class)
        : PartitionFunction.map(child.execute(), evaluation::overRows, ColumnarBatch.class);
  }

  @Override
  public Seq<SparkPlan> children() {
    return scalaList(Stream.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return copy(kept, children.apply(0));
  }

  @Override
  public int productArity() {
    return elements().size();
  }

  @Override
  public Object productElement(int index) {
    return elements().get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof ColumnarArrowEvalPythonExec;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ColumnarArrowEvalPythonExec that && elements().equals(that.elements());
  }

  @Override
  public int hashCode() {
    return super.hashCode();
  }

  private List<Object> elements() {
    return List.of(udfs, results, kept, child, evalType);
  }

  private SparkPlan copy(Seq<Attribute> newKept, SparkPlan newChild) {
    SparkPlan copy = new ColumnarArrowEvalPythonExec(udfs, results, newKept, newChild, evalType);
    copy.copyTagsFrom(this);
    return copy;
  }

  private static <T> Stream<T> stream(Seq<T> values) {
    return CollectionConverters.asJava(values).stream();
  }

  private static <T> Seq<T> scalaList(Stream<T> values) {
    return CollectionConverters.asScala(values.toList()).toList();
  }
}
