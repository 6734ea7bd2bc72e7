package dev.hearth.arrow.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.ARRAY;

import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedParquetRecordReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** test_columnar_parquet.py checks the rows, and this that they take the faster way. */
@QuarkusTest
class PagesTest {
  @Test
  void sparksReaderGetsTheCheaperStreams(@TempDir Path folder) throws IOException {
    SparkSession spark = SparkSession.active().newSession();
    String table = folder.resolve("t").toString();
    spark
        .range(0, 1000, 1, 1)
        .selectExpr("id % 3 AS few", "uuid() AS many", "id")
        .write()
        .parquet(table);

    try (var reader = new VectorizedParquetRecordReader(false, 100)) {
      reader.initialize(spark.read().parquet(table).inputFiles()[0], List.of("few", "many", "id"));
      reader.resultBatch();
      assertThat(reader.nextBatch()).isTrue();

      assertThat(reader)
          .extracting("columnVectors", ARRAY)
          .extracting("columnReader.dataColumn.in")
          .map(stream -> stream.getClass().getSimpleName())
          .containsExactly("UnpackedIds", "ReusedSlices", "SingleBufferInputStream");
      assertThat(reader)
          .extracting("columnVectors", ARRAY)
          .extracting("columnReader.dictionary")
          .first()
          .matches(dictionary -> dictionary.getClass().getNestHost() == NumberDictionaries.class);
    }
  }
}
