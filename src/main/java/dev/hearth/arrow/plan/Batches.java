package dev.hearth.arrow.plan;

import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.Column;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Adapts {@link Column}s to Spark's plans, attributes and rows. */
public final class Batches {
  private Batches() {}

  /** The position of each wanted attribute in {@code all}. */
  public static List<Integer> ordinals(Seq<Attribute> wanted, Seq<Attribute> all) {
    List<ExprId> ids = CollectionConverters.asJava(all).stream().map(Attribute::exprId).toList();
    return CollectionConverters.asJava(wanted).stream()
        .map(attribute -> ids.indexOf(attribute.exprId()))
        .toList();
  }

  /** Lets generated code call {@link Column} directly. */
  public static Option<Seq<String>> vectorTypes(int columns) {
    List<String> names = Collections.nCopies(columns, Column.class.getName());
    return Option.apply(CollectionConverters.asScala(names).toList());
  }

  /** Converts batches to {@code UnsafeRow}s, which Spark's row operators expect. */
  public static RDD<InternalRow> toRows(RDD<ColumnarBatch> batches, Seq<Attribute> attributes) {
    StructType schema = DataTypeUtils.fromAttributes(attributes);
    return PartitionFunction.map(
        batches, (partition, input) -> new Rows(input, schema), InternalRow.class);
  }

  private static final class Rows implements Iterator<InternalRow> {
    private final Iterator<ColumnarBatch> batches;
    private final UnsafeProjection toBinary;
    private ColumnarBatch batch = Chunk.EMPTY.toBatch();
    private int row;

    Rows(Iterator<ColumnarBatch> batches, StructType schema) {
      this.batches = batches;
      this.toBinary = UnsafeProjection.create(schema);
    }

    @Override
    public boolean hasNext() {
      while (row == batch.numRows()) {
        if (!batches.hasNext()) {
          return false;
        }
        batch = batches.next();
        row = 0;
      }
      return true;
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return toBinary.apply(batch.getRow(row++));
    }
  }
}
