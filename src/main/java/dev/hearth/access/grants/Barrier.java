package dev.hearth.access.grants;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExpressionSet;
import org.apache.spark.sql.catalyst.expressions.ExpressionSet$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnaryNode;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Lies on top of a view that hides something from its reader. Spark's optimizer does not know this
 * node, and so moves none of the reader's expressions below it, where they would meet hidden rows.
 */
public final class Barrier extends LogicalPlan implements UnaryNode {
  private final LogicalPlan child;

  public Barrier(LogicalPlan child) {
    this.child = child;
  }

  @Override
  public LogicalPlan child() {
    return child;
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Seq<LogicalPlan> children() {
    return CollectionConverters.asScala(List.of(child)).toIndexedSeq();
  }

  @Override
  public LogicalPlan withNewChildInternal(LogicalPlan other) {
    return new Barrier(other);
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return new Barrier(children.head());
  }

  /** The view's conditions are not the reader's to know. */
  @Override
  public ExpressionSet validConstraints() {
    return ExpressionSet$.MODULE$.apply();
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int index) {
    return child;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof Barrier;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Barrier that && child.equals(that.child);
  }

  @Override
  public int hashCode() {
    return child.hashCode();
  }
}
