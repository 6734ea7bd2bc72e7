package dev.hearth.arrow.cache;

import com.google.common.collect.Iterators;
import dev.hearth.arrow.codec.ColumnDecoder;
import dev.hearth.arrow.column.Layout;
import dev.hearth.arrow.plan.Batches;
import dev.hearth.arrow.plan.PartitionFunction;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.execution.columnar.DefaultCachedBatch;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/** Decodes the selected columns of a partition's cached batches, and no others. */
record CacheReader(Seq<Attribute> cached, Seq<Attribute> selected)
    implements PartitionFunction<CachedBatch, ColumnarBatch> {

  @Override
  public Iterator<ColumnarBatch> apply(int partition, Iterator<CachedBatch> batches) {
    List<Layout> layouts = Layout.of(selected);
    List<Integer> ordinals = Batches.ordinals(selected, cached);
    ColumnDecoder decoder = new ColumnDecoder();
    return Iterators.transform(
        batches,
        batch -> {
          byte[][] encoded = ((DefaultCachedBatch) batch).buffers();
          ColumnVector[] columns = new ColumnVector[layouts.size()];
          for (int column = 0; column < columns.length; column++) {
            columns[column] = decoder.decode(layouts.get(column), encoded[ordinals.get(column)]);
          }
          return new ColumnarBatch(columns, batch.numRows());
        });
  }
}
