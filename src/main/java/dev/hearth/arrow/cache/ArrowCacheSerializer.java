package dev.hearth.arrow.cache;

import dev.hearth.arrow.plan.Batches;
import dev.hearth.arrow.plan.PartitionFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.columnar.SimpleMetricsCachedBatchSerializer;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.storage.StorageLevel;
import scala.Function2;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Keeps the rows of {@code df.cache()} as compressed Arrow columns.
 *
 * <p>Spark's default cache gives batches only when every column is a number or a boolean, so a
 * table with one string reaches Python through rows. This one gives batches for every type.
 */
public final class ArrowCacheSerializer extends SimpleMetricsCachedBatchSerializer {
  private static final long serialVersionUID = 1;

  @Override
  public boolean supportsColumnarInput(Seq<Attribute> schema) {
    return false;
  }

  @Override
  public RDD<CachedBatch> convertColumnarBatchToCachedBatch(
      RDD<ColumnarBatch> input, Seq<Attribute> schema, StorageLevel level, SQLConf conf) {
    throw new UnsupportedOperationException("The Arrow cache is filled from rows.");
  }

  @Override
  public RDD<CachedBatch> convertInternalRowToCachedBatch(
      RDD<InternalRow> input, Seq<Attribute> schema, StorageLevel level, SQLConf conf) {
    CacheWriter writer = new CacheWriter(schema, conf.columnBatchSize(), conf.useCompression());
    return PartitionFunction.map(input, writer, CachedBatch.class);
  }

  @Override
  public Function2<Object, Iterator<CachedBatch>, Iterator<CachedBatch>> buildFilter(
      Seq<Expression> predicates, Seq<Attribute> cached) {
    var judged = CollectionConverters.asJava(predicates).stream().filter(Statistics::canJudge);
    return super.buildFilter(CollectionConverters.asScala(judged.toList()).toList(), cached);
  }

  @Override
  public boolean supportsColumnarOutput(StructType schema) {
    return true;
  }

  @Override
  public Option<Seq<String>> vectorTypes(Seq<Attribute> attributes, SQLConf conf) {
    return Batches.vectorTypes(attributes.size());
  }

  @Override
  public RDD<ColumnarBatch> convertCachedBatchToColumnarBatch(
      RDD<CachedBatch> input, Seq<Attribute> cached, Seq<Attribute> selected, SQLConf conf) {
    return PartitionFunction.map(input, new CacheReader(cached, selected), ColumnarBatch.class);
  }

  @Override
  public RDD<InternalRow> convertCachedBatchToInternalRow(
      RDD<CachedBatch> input, Seq<Attribute> cached, Seq<Attribute> selected, SQLConf conf) {
    return Batches.toRows(
        convertCachedBatchToColumnarBatch(input, cached, selected, conf), selected);
  }
}
