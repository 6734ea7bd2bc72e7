package dev.hearth.arrow.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusTest;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.columnar.CachedBatchSerializer;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.DefaultCachedBatchSerializer;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.SizeEstimator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each column is one that an encoding of Spark's default cache is good at. */
@QuarkusTest
class CacheSizeTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "id",
        "7L",
        "id div 1000",
        "xxhash64(id div 50)",
        "xxhash64(id)",
        "xxhash64(pmod(xxhash64(id), 300))",
        "xxhash64(pmod(xxhash64(id), 5000))",
        "xxhash64(id div 500) div 2 + pmod(xxhash64(id), 60)",
        "int(pmod(xxhash64(id), 100))",
        "if(id % 10 = 0, null, 1700000000000 + id)",
        "xxhash64(id) > 0",
        "id < 12345",
        "xxhash64(id) / 7D",
        "if(pmod(xxhash64(id), 3) > 0, null, xxhash64(id) / 7D)",
        "cast(xxhash64(id) div 1000 AS decimal(18, 2))",
        "md5(string(id))",
        "md5(string(pmod(xxhash64(id), 20)))",
        "md5(string(pmod(xxhash64(id), 8000)))",
        "md5(string(id div 400))",
        "concat('name', id % 1000)",
        "array(id, xxhash64(id))"
      })
  void aColumnTakesAtMostHalfAgainWhatItTakesByDefault(String expression) {
    SparkPlan plan =
        SparkSession.active()
            .range(0, 30_000, 1, 1)
            .selectExpr(expression)
            .queryExecution()
            .executedPlan();

    double ratio =
        (double) size(new ArrowCacheSerializer(), plan)
            / size(new DefaultCachedBatchSerializer(), plan);

    assertThat(ratio).isLessThanOrEqualTo(1.5);
  }

  private static long size(CachedBatchSerializer serializer, SparkPlan plan) {
    return SizeEstimator.estimate(
        serializer
            .convertInternalRowToCachedBatch(
                plan.execute(), plan.output(), StorageLevel.MEMORY_ONLY(), plan.conf())
            .collect());
  }
}
