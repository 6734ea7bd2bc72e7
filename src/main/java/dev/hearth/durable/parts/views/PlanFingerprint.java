package dev.hearth.durable.parts.views;

import com.google.common.hash.Hashing;
import dev.hearth.common.SessionOwned;
import dev.hearth.durable.parts.PythonSource;
import dev.hearth.durable.parts.SqlVariable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.VariableReference;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.ObjectType;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.Option;
import scala.Product;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A hash of an analyzed plan, to check that a restored view is the same as before the restart. Its
 * recipe alone cannot guarantee that: a table or a function's result may have changed, or part of
 * the original may have come from the plan cache. Fingerprints are stored, so the way they are
 * computed must not change.
 *
 * @param content covers columns, tables, local rows, SQL variables' values and Python code
 * @param shape covers operators and expressions. It is compared only under the same Spark version
 */
record PlanFingerprint(long content, long shape, String sparkVersion) implements SessionOwned {
  static PlanFingerprint of(LogicalPlan plan) {
    Sums sums = new Sums();
    sums.contents.add(hash(plan.schema().catalogString()));
    sums.pending.push(new Argument("", plan));
    while (!sums.pending.isEmpty()) {
      sums.add(sums.pending.pop());
    }
    return new PlanFingerprint(
        sums.contents.stream().mapToLong(Long::longValue).sum(),
        sums.shape,
        org.apache.spark.package$.MODULE$.SPARK_VERSION());
  }

  boolean matches(PlanFingerprint other) {
    return content == other.content
        && (shape == other.shape || !sparkVersion.equals(other.sparkVersion));
  }

  private static long hash(String text) {
    return Hashing.farmHashFingerprint64().hashUnencodedChars(text).asLong();
  }

  private static long hash(byte[] bytes) {
    return Hashing.farmHashFingerprint64().hashBytes(bytes).asLong();
  }

  private static long hash(Literal literal) {
    return literal.value() == null || literal.dataType() instanceof ObjectType
        ? 0
        : hash(SqlVariable.bytesOf(literal));
  }

  private static long hash(LocalRelation local) {
    List<Expression> columns = new ArrayList<>();
    for (var field : local.schema().fields()) {
      columns.add(new BoundReference(columns.size(), field.dataType(), true));
    }
    UnsafeProjection binary =
        InterpretedUnsafeProjection.createProjection(
            CollectionConverters.asScala(columns).toList());
    long sum = 0;
    for (InternalRow row : CollectionConverters.asJava(local.data())) {
      sum = 31 * sum + (row instanceof UnsafeRow ? row : binary.apply(row)).hashCode();
    }
    return sum;
  }

  /** A value in the plan tree, with the node type and argument position that hold it. */
  private record Argument(String place, @Nullable Object value) {}

  /**
   * Adds hashes up, so that order does not matter: Spark sometimes orders by expression ids, which
   * differ between runs.
   */
  private static final class Sums {
    final Deque<Argument> pending = new ArrayDeque<>();
    final Set<Long> contents = new HashSet<>();
    long shape;

    void add(Argument argument) {
      Object value = argument.value();
      String place = argument.place();
      if (value instanceof LocalRelation local) {
        contents.add(hash(local));
      } else if (value instanceof VariableReference variable) {
        contents.add(hash(variable.varDef().currentValue()));
      } else if (value instanceof PythonFunction function) {
        contents.add(hash(PythonSource.bytesOf(function)));
      } else if (value instanceof CatalogTable table) {
        contents.add(hash(table.identifier().unquotedString()));
      } else if (value instanceof FileTable table) {
        contents.add(FileListing.of(table.fileIndex()).digest());
      } else if (value instanceof Literal literal) {
        shape += hash(place + literal.dataType().catalogString() + hash(literal));
      } else if (value instanceof DataType type) {
        shape += hash(place + type.catalogString());
      } else if (value instanceof scala.collection.Iterable<?> items) {
        CollectionConverters.asJava(items).forEach(item -> pending.push(new Argument(place, item)));
      } else if (value instanceof Option<?> option) {
        pending.push(new Argument(place, option.isDefined() ? option.get() : null));
      } else if (value instanceof Product node && isPartOfAPlan(node)) {
        addNode(place, node);
      } else if (isPlain(value)) {
        shape += hash(place + value);
      }
    }

    private void addNode(String place, Product node) {
      String name = node.productPrefix();
      shape += hash(place + name);
      for (int index = 0; index < node.productArity(); index++) {
        Object value = node.productElement(index);
        // Skip column names, because generated ones contain expression ids.
        if (!(node instanceof NamedExpression && value instanceof String)) {
          pending.push(new Argument(name + index, value));
        }
      }
    }

    private static boolean isPartOfAPlan(Product value) {
      String type = value.getClass().getName();
      return value instanceof TreeNode
          || value instanceof Tuple2
          || type.startsWith("org.apache.spark.sql.catalyst.expressions.")
          || type.startsWith("org.apache.spark.sql.catalyst.plans.");
    }

    /** Leaves out Long, the type of Spark's ids, which differ between runs. */
    private static boolean isPlain(@Nullable Object value) {
      return value instanceof String
          || value instanceof Boolean
          || value instanceof Integer
          || value instanceof Double
          || value instanceof Enumeration.Value;
    }
  }
}
