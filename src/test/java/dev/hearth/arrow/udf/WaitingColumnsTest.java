package dev.hearth.arrow.udf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.arrow.column.Chunk;
import dev.hearth.arrow.column.ChunkBuilder;
import dev.hearth.arrow.column.Layout;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

@QuarkusTest
class WaitingColumnsTest {
  private static final List<Layout> LAYOUTS = List.of(Layout.of(DataTypes.LongType));

  @Test
  void spillsKeepTheOrderAndClosingLeavesNothing() {
    List<Long> removed =
        JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext())
            .parallelize(List.of(0), 1)
            .map(unused -> addSpillAndRemove())
            .first();

    assertThat(removed).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
  }

  private static List<Long> addSpillAndRemove() throws IOException {
    TaskContext task = TaskContext.get();
    List<Long> removed = new ArrayList<>();
    try (WaitingColumns waiting = new WaitingColumns(task, LAYOUTS)) {
      for (long value = 0; value < 20; value++) {
        waiting.add(chunkOf(value));
        if (value % 7 == 3) {
          waiting.spill();
        }
        if (value % 2 == 1) {
          removed.add(waiting.remove().columns().get(0).getLong(0));
        }
      }
      assertThat(task.taskMemoryManager().getMemoryConsumptionForThisTask()).isPositive();
      assertThat(task.taskMetrics().diskBytesSpilled()).isPositive();
      assertThat(spillFiles()).isPositive();
    }
    assertThat(task.taskMemoryManager().getMemoryConsumptionForThisTask()).isZero();
    assertThat(spillFiles()).isZero();
    return removed;
  }

  private static int spillFiles() {
    return SparkEnv.get()
        .blockManager()
        .diskBlockManager()
        .getAllFiles()
        .count(file -> file.getName().startsWith("temp_local_"));
  }

  private static Chunk chunkOf(long value) {
    ChunkBuilder builder = new ChunkBuilder(LAYOUTS, 1);
    builder.append(new GenericInternalRow(new Object[] {value}));
    return builder.build();
  }
}
