package dev.hearth.memory.setup;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.trees.TreeNode;

/**
 * Estimates the heap that a plan takes beyond the request that described it: its nodes, and the
 * rows of its local DataFrames. A client uploads a large DataFrame apart from the request.
 */
final class PlanSize {
  private static final long NODE_BYTES = 200;
  private static final long ROW_BYTES = 80;

  private PlanSize() {}

  /** Uses no recursion, because a user chooses how deep the plan is. */
  static long of(LogicalPlan root) {
    long bytes = 0;
    Set<TreeNode<?>> seen = Sets.newIdentityHashSet();
    Deque<TreeNode<?>> pending = new ArrayDeque<>(List.of(root));
    while (!pending.isEmpty()) {
      TreeNode<?> node = pending.pop();
      // A DataFrame's temporary view was counted when it was created.
      if (!seen.add(node) || (node instanceof View view && view.isTempViewStoringAnalyzedPlan())) {
        continue;
      }
      bytes += NODE_BYTES;
      asJava(node.children()).forEach(child -> pending.push((TreeNode<?>) child));
      if (node instanceof LogicalPlan plan) {
        pending.addAll(asJava(plan.expressions()));
      } else if (node instanceof SubqueryExpression subquery) {
        pending.push(subquery.plan());
      }
      if (node instanceof LocalRelation local) {
        bytes += asJava(local.data()).stream().mapToLong(PlanSize::ofRow).sum();
      }
    }
    return bytes;
  }

  private static long ofRow(InternalRow row) {
    return row instanceof UnsafeRow packed
        ? ROW_BYTES + packed.getSizeInBytes()
        : ROW_BYTES * row.numFields();
  }
}
