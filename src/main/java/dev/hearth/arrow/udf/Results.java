package dev.hearth.arrow.udf;

import com.google.common.collect.AbstractIterator;
import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.Layout;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataType$;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Joins Python's results with the pass-through columns. Rows are matched by count, since an
 * iterator UDF may return batches of any size.
 */
final class Results extends AbstractIterator<ColumnarBatch> {
  private final Iterator<ColumnarBatch> fromPython;
  private final BatchCopier copier;
  private final Seq<DataType> types;
  private final WaitingColumns waiting;
  private ColumnarBatch result = Chunk.EMPTY.toBatch();
  private int resultPosition;
  private Chunk kept = Chunk.EMPTY;
  private int keptPosition;

  Results(Iterator<ColumnarBatch> fromPython, Seq<Attribute> attributes, WaitingColumns waiting) {
    this.fromPython = fromPython;
    List<SourceColumn> columns = new ArrayList<>();
    Layout.of(attributes).forEach(layout -> columns.add(new SourceColumn(layout, columns.size())));
    this.copier = new BatchCopier(columns);
    this.types = attributes.toList().map(one -> withoutUserDefined(one.dataType()));
    this.waiting = waiting;
  }

  @Override
  protected @Nullable ColumnarBatch computeNext() {
    while (resultPosition == result.numRows()) {
      if (!fromPython.hasNext()) {
        if (keptPosition < kept.rows() || !waiting.isEmpty()) {
          throw new IllegalStateException("A Python UDF returned fewer rows than it was given.");
        }
        return endOfData();
      }
      accept(fromPython.next());
    }
    if (keptPosition == kept.rows()) {
      if (waiting.isEmpty()) {
        throw new IllegalStateException("A Python UDF returned more rows than it was given.");
      }
      kept = waiting.remove();
      keptPosition = 0;
    }
    int wanted = Math.min(result.numRows() - resultPosition, kept.rows() - keptPosition);
    Chunk values = copier.copy(result, resultPosition, wanted);
    Chunk whole = kept.slice(keptPosition, values.rows()).beside(values);
    resultPosition += values.rows();
    keptPosition += values.rows();
    return whole.toBatch();
  }

  private void accept(ColumnarBatch batch) {
    List<DataType> actual = new ArrayList<>();
    for (int index = 0; index < batch.numCols(); index++) {
      actual.add(batch.column(index).dataType());
    }
    Seq<DataType> actualTypes = CollectionConverters.asScala(actual).toList();
    if (!DataType$.MODULE$.equalsIgnoreCompatibleCollation(types, actualTypes)) {
      throw SparkErrors.rethrow(
          QueryExecutionErrors.arrowDataTypeMismatchError("pandas_udf()", types, actualTypes));
    }
    result = batch;
    resultPosition = 0;
  }

  private static DataType withoutUserDefined(DataType type) {
    return type.transformRecursively(
        scala.Function.unlift(
            part -> Option.apply(part instanceof UserDefinedType<?> user ? user.sqlType() : null)));
  }
}
