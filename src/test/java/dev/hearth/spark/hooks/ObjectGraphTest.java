package dev.hearth.spark.hooks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;
import scala.jdk.javaapi.CollectionConverters;

class ObjectGraphTest {
  private static final int LARGE = 10_000_000;

  private final ObjectGraph graph = new ObjectGraph(StringBuilder.class::isInstance);

  @Test
  void oneLargeEntryAmongManyIsFoundAndCountedOnce() {
    byte[] model = new byte[LARGE];
    Map<Integer, Object> functions = new HashMap<>();
    IntStream.range(0, 2000).forEach(number -> functions.put(number, functions));
    functions.put(77, (Supplier<byte[]>) () -> model);
    assertThat(graph.add(functions)).isCloseTo(LARGE, withinPercentage(5));
    assertThat(graph.add(model)).isZero();
  }

  @Test
  void whatIsOutsideIsNotCounted() {
    assertThat(graph.add(List.of(new StringBuilder(LARGE)))).isLessThan(100);
  }

  @Test
  void aSampleOfRowsStandsForAll() {
    List<Row> rows =
        IntStream.range(0, LARGE / 1000)
            .mapToObj(number -> RowFactory.create((Object) new byte[1000]))
            .toList();
    assertThat(graph.add(CollectionConverters.asScala(rows).toList()))
        .isCloseTo(LARGE, withinPercentage(15));
  }
}
