package dev.hearth.variables;

import static dev.hearth.common.ErrorCondition.INVALID_PYTHON_WORKER_ENV_VAR_NAME;
import static dev.hearth.common.ErrorCondition.INVALID_PYTHON_WORKER_ENV_VAR_VALUE;
import static dev.hearth.common.ErrorCondition.PYTHON_WORKER_ENV_TOO_LARGE;
import static dev.hearth.common.ErrorCondition.PYTHON_WORKER_ENV_TOO_MANY_VARIABLES;
import static dev.hearth.common.ErrorCondition.RESERVED_PYTHON_WORKER_ENV_VAR_NAME;
import static dev.hearth.variables.Variables.PREFIX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VariableRulesTest {
  private static List<Refusal> problems(Map<String, String> variables, Limits limits) {
    return VariableRules.problems(Variables.of(variables), limits);
  }

  private static Refusal only(Map<String, String> variables, Limits limits) {
    List<Refusal> problems = problems(variables, limits);
    assertThat(problems).hasSize(1);
    return problems.get(0);
  }

  private static Map<String, String> numbered(int count) {
    return IntStream.range(0, count).boxed().collect(Collectors.toMap(i -> "V" + i, i -> ""));
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 3, 0})
  void theCountLimitIsInclusive(int limit) {
    Limits limits = new Limits(limit, 512, 131_072);
    assertThat(problems(numbered(limit), limits)).isEmpty();
    Refusal refusal = only(numbered(limit + 1), limits);
    assertThat(refusal.condition()).isEqualTo(PYTHON_WORKER_ENV_TOO_MANY_VARIABLES);
    assertThat(refusal.parameters())
        .isEqualTo(Map.of("count", "" + (limit + 1), "prefix", PREFIX, "maxCount", "" + limit));
  }

  @ParameterizedTest
  @ValueSource(ints = {512, 3})
  void theNameLimitIsInclusive(int limit) {
    Limits limits = new Limits(100, limit, 131_072);
    assertThat(problems(Map.of("N".repeat(limit), ""), limits)).isEmpty();
    Refusal refusal = only(Map.of("N".repeat(limit + 1), ""), limits);
    assertThat(refusal.condition()).isEqualTo(INVALID_PYTHON_WORKER_ENV_VAR_NAME);
    assertThat(refusal.parameters())
        .containsOnlyKeys("name", "prefix", "pattern", "maxLength")
        .containsEntry("maxLength", "" + limit);
  }

  @ParameterizedTest
  @ValueSource(ints = {131_072, 10})
  void theSizeLimitIsInclusiveAndCountsNames(int limit) {
    Limits limits = new Limits(100, 512, limit);
    assertThat(problems(Map.of("A", "x".repeat(limit - 2), "B", ""), limits)).isEmpty();
    Refusal refusal = only(Map.of("A", "x".repeat(limit - 2), "BB", ""), limits);
    assertThat(refusal.condition()).isEqualTo(PYTHON_WORKER_ENV_TOO_LARGE);
    assertThat(refusal.parameters())
        .isEqualTo(Map.of("prefix", PREFIX, "size", "" + (limit + 1), "maxSize", "" + limit));
  }

  @Test
  void theDefaultsAreTheDocumentedOnes() {
    assertThat(Limits.DEFAULTS).isEqualTo(new Limits(100, 512, 131_072));
  }

  @Test
  void zeroAdmitsNoVariable() {
    assertThat(problems(Map.of(), new Limits(0, 0, 0))).isEmpty();
    assertThat(only(Map.of("A", ""), new Limits(1, 0, 1)).condition())
        .isEqualTo(INVALID_PYTHON_WORKER_ENV_VAR_NAME);
    assertThat(only(Map.of("A", ""), new Limits(1, 1, 0)).condition())
        .isEqualTo(PYTHON_WORKER_ENV_TOO_LARGE);
  }

  @Test
  void aNegativeLimitIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Limits(-1, 1, 1))
        .withMessageContaining("maxVariables");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Limits(1, -1, 1))
        .withMessageContaining("maxNameLength");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Limits(1, 1, -1))
        .withMessageContaining("maxTotalSizeBytes");
  }

  @Test
  void aSizeIsCountedInBytes() {
    Limits limits = new Limits(100, 512, 6);
    assertThat(problems(Map.of("A", "abc"), limits)).isEmpty();
    assertThat(only(Map.of("A", "é🔥"), limits).parameters()).containsEntry("size", "7");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"A\n", "\nA", "A\tB", "A\177", "\033[31mA", "A\233B", "A\0", "", "1A", "É"})
  void aMalformedNameIsReportedWithoutControlCharacters(String name) {
    Refusal refusal = only(Map.of(name, "hunter2"), Limits.DEFAULTS);
    assertThat(refusal.condition()).isEqualTo(INVALID_PYTHON_WORKER_ENV_VAR_NAME);
    assertThat(refusal.name()).isEqualTo(name);
    assertThat(refusal.message() + refusal.parameters())
        .doesNotContainPattern("\\p{Cc}")
        .doesNotContain("hunter2");
  }

  @Test
  void aLongNameIsCutBetweenCharacters() {
    assertThat(only(Map.of("🔥".repeat(33), ""), Limits.DEFAULTS).parameters())
        .containsEntry("name", "🔥".repeat(32) + "...");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SPARK_X",
        "PYSPARK_",
        "PYTHON_WORKER_FACTORY_PORT",
        "SPARK_NOT-A-NAME",
        "OMP_NUM_THREADS",
        "PYTHON_DAEMON_KILL_WORKER_ON_FLUSH_FAILURE",
        "PYTHON_FAULTHANDLER_DIR",
        "PYTHON_TRACEBACK_DUMP_INTERVAL_SECONDS",
        "PYTHON_UNIX_DOMAIN_ENABLED"
      })
  void sparkOwnsSomeNames(String name) {
    Refusal refusal = only(Map.of(name, ""), Limits.DEFAULTS);
    assertThat(refusal.condition()).isEqualTo(RESERVED_PYTHON_WORKER_ENV_VAR_NAME);
    assertThat(refusal.parameters())
        .containsOnlyKeys("name", "prefix", "reservedPrefixes", "reservedNames");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SPARK", "spark_x", "MY_SPARK_X", "PYTHONUNBUFFERED", "PYTHONPATH", "_"})
  void namesThatOnlyResembleSparksAreFree(String name) {
    assertThat(problems(Map.of(name, ""), Limits.DEFAULTS)).isEmpty();
  }

  @Test
  void problemsComeInTheOrderOfTheirConditionsAndNotOfTheNames() {
    assertThat(problems(Map.of("A", "\0", "B-", "", "SPARK_C", ""), new Limits(2, 512, 4)))
        .extracting(Refusal::condition)
        .containsExactly(
            PYTHON_WORKER_ENV_TOO_MANY_VARIABLES,
            RESERVED_PYTHON_WORKER_ENV_VAR_NAME,
            INVALID_PYTHON_WORKER_ENV_VAR_NAME,
            INVALID_PYTHON_WORKER_ENV_VAR_VALUE,
            PYTHON_WORKER_ENV_TOO_LARGE);
  }

  @Test
  void aMessageHasSparksFormAndNoValue() {
    assertThat(only(Map.of("A", "hunter\0two"), Limits.DEFAULTS).message())
        .startsWith("[INVALID_SPARK_CONFIG.INVALID_PYTHON_WORKER_ENV_VAR_VALUE] ")
        .endsWith(" SQLSTATE: 42616")
        .doesNotContain("hunter");
  }
}
