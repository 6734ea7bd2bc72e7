package dev.hearth.arrow.cache;

import dev.hearth.arrow.codec.ColumnEncoder;
import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.ChunkBuilder;
import dev.hearth.arrow.column.Layout;
import dev.hearth.arrow.plan.PartitionFunction;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.execution.columnar.DefaultCachedBatch;
import scala.collection.immutable.Seq;

/**
 * Turns a partition's rows into cached batches.
 *
 * <p>The encoded columns are stored in Spark's {@link DefaultCachedBatch}. Every serializer and
 * class loader knows that class, so each storage level works, also with Kryo's strict registration.
 */
record CacheWriter(Seq<Attribute> schema, int batchRows, boolean compress)
    implements PartitionFunction<InternalRow, CachedBatch> {
  private static final int FIRST_CAPACITY = 1024;

  @Override
  public Iterator<CachedBatch> apply(int partition, Iterator<InternalRow> rows) {
    List<Layout> layouts = Layout.of(schema);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public CachedBatch next() {
        ChunkBuilder builder = ChunkBuilder.forAtMost(Math.min(batchRows, FIRST_CAPACITY), layouts);
        do {
          builder.append(rows.next());
        } while (builder.rows() < batchRows && !builder.isFull() && rows.hasNext());
        return encode(builder.build());
      }
    };
  }

  private CachedBatch encode(Chunk chunk) {
    byte[][] columns =
        chunk.columns().stream()
            .map(column -> ColumnEncoder.encode(column, compress))
            .toArray(byte[][]::new);
    return new DefaultCachedBatch(chunk.rows(), columns, Statistics.of(chunk));
  }
}
