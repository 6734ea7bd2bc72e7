package dev.hearth.arrow.udf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hearth.arrow.udf.UnrulyReader.Habit;
import io.quarkus.test.junit.QuarkusTest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.util.ArrowUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real workers over an Arrow-backed source. Each test ends with Arrow's memory given back. */
@QuarkusTest
class ColumnarOperatorTest extends InASession {
  private static PythonUdfs udfs;
  private SparkSession spark;
  private long allocatedBefore;

  @BeforeAll
  static void pickle() throws Exception {
    udfs = new PythonUdfs();
  }

  @BeforeEach
  void openSession() {
    spark = SparkSession.active().newSession();
    for (String name : List.of("plus_one", "parse", "fails", "sleeps")) {
      spark.udf().registerPython(name, udfs.get(name));
    }
    allocatedBefore = allocated();
  }

  @AfterEach
  void nothingStaysAllocated() {
    await().untilAsserted(() -> assertThat(allocated()).isEqualTo(allocatedBefore));
  }

  @ParameterizedTest
  @EnumSource
  void everyColumnStaysBesideItsRow(Habit habit) {
    Dataset<Row> aligned =
        source(habit)
            .selectExpr("id", "s", "plus_one(id) AS next", "parse(s) AS parsed")
            .selectExpr("count_if(s = concat('s', id) AND next = id + 1 AND parsed = id)");

    assertThat(aligned.queryExecution().executedPlan().toString())
        .contains("ColumnarArrowEvalPython");
    assertThat(aligned.first().getLong(0)).isEqualTo(UnrulyReader.ROWS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFunctionThatRaises(boolean operator) {
    spark.conf().set(ColumnarUdfRule.ENABLED, operator);

    assertThatThrownBy(source(Habit.OVERWRITES_AND_FREES).selectExpr("sum(fails(id))")::first)
        .hasStackTraceContaining("ZeroDivisionError");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEarlyLimit(boolean operator) {
    spark.conf().set(ColumnarUdfRule.ENABLED, operator);

    Row first = source(Habit.OVERWRITES_AND_FREES).where("plus_one(id) > 5").first();

    assertThat(first.getString(1)).isEqualTo("s5");
  }

  @Test
  void aCancel() {
    Dataset<Row> stuck = source(Habit.OVERWRITES_AND_FREES).selectExpr("sum(sleeps(id))", "max(s)");
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    CompletableFuture<Row> running =
        CompletableFuture.supplyAsync(
            () -> {
              Thread.currentThread().setContextClassLoader(loader);
              spark.sparkContext().setJobGroup("stuck", "a UDF that sleeps", true);
              return stuck.first();
            },
            task -> new Thread(task).start());
    await().atMost(Duration.ofSeconds(60)).until(ColumnarOperatorTest::holdsResults);

    spark.sparkContext().cancelJobGroup("stuck");

    assertThat(running).failsWithin(Duration.ofSeconds(30));
  }

  private static boolean holdsResults() {
    return ArrowUtils.rootAllocator().getChildAllocators().stream()
        .anyMatch(child -> child.getName().contains("reader") && child.getAllocatedMemory() > 0);
  }

  private Dataset<Row> source(Habit habit) {
    return spark.read().format(UnrulySource.class.getName()).option("habit", habit.name()).load();
  }

  private static long allocated() {
    return ArrowUtils.rootAllocator().getAllocatedMemory();
  }
}
