package dev.hearth.arrow.udf;

import dev.hearth.arrow.column.Bytes;
import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.Column;
import dev.hearth.arrow.column.Layout.Kind;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.spark.sql.execution.arrow.ArrowFieldWriter;
import org.apache.spark.sql.execution.arrow.ArrowWriter$;
import org.apache.spark.sql.vectorized.ColumnarArray;

/** Copies columns into the Arrow vectors that are sent to the worker. */
final class ArrowLoader {
  private ArrowLoader() {}

  static void load(Chunk chunk, VectorSchemaRoot root) {
    loadAll(chunk.columns(), root.getFieldVectors());
    root.setRowCount(chunk.rows());
  }

  private static void loadAll(List<Column> columns, List<FieldVector> vectors) {
    for (int index = 0; index < columns.size(); index++) {
      Column column = columns.get(index).inArrowLayout();
      FieldVector vector = vectors.get(index);
      Kind kind = column.layout().kind();
      if (kind == Kind.INTERVAL || kind == Kind.SPATIAL) {
        convertValues(column, vector);
      } else {
        copyBuffers(column, vector);
        loadAll(column.children(), vector.getChildrenFromFields());
      }
    }
  }

  private static void convertValues(Column column, FieldVector vector) {
    vector.setInitialCapacity(column.length());
    vector.allocateNew();
    ArrowFieldWriter writer = ArrowWriter$.MODULE$.createFieldWriter(vector);
    ColumnarArray values = new ColumnarArray(column, 0, column.length());
    for (int row = 0; row < column.length(); row++) {
      writer.write(values, row);
    }
    writer.finish();
  }

  private static void copyBuffers(Column column, FieldVector vector) {
    Kind kind = column.layout().kind();
    List<ArrowBuf> buffers = new ArrayList<>();
    try {
      if (kind != Kind.NULL) {
        // Arrow takes an empty validity buffer to mean that no row is null.
        int size = column.hasNull() ? Bytes.bitmapSize(column.length()) : 0;
        buffers.add(copyOf(column.validity(), size, vector.getAllocator()));
      }
      if (kind.hasOffsets()) {
        buffers.add(offsetsOf(column, vector));
      }
      if (kind.width() > 0 || kind.isBytes() || kind == Kind.BOOLEAN) {
        buffers.add(copyOf(column.data(), column.dataSize(), vector.getAllocator()));
      }
      vector.loadFieldBuffers(new ArrowFieldNode(column.length(), column.numNulls()), buffers);
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
  }

  private static ArrowBuf copyOf(byte[] bytes, int size, BufferAllocator allocator) {
    ArrowBuf buffer = allocator.buffer(size);
    buffer.setBytes(0, bytes, 0, size);
    return buffer;
  }

  private static ArrowBuf offsetsOf(Column column, FieldVector vector) {
    int count = column.length() + 1;
    if (vector instanceof BaseLargeVariableWidthVector) {
      ArrowBuf buffer = vector.getAllocator().buffer(8L * count);
      for (int index = 0; index < count; index++) {
        buffer.setLong(8L * index, column.offsets()[index]);
      }
      return buffer;
    }
    ArrowBuf buffer = vector.getAllocator().buffer(4L * count);
    buffer
        .nioBuffer(0, 4 * count)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asIntBuffer()
        .put(column.offsets(), 0, count);
    return buffer;
  }
}
