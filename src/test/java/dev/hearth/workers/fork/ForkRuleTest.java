package dev.hearth.workers.fork;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.session.snapshot.GrantedFolders;
import dev.hearth.session.snapshot.Preload;
import dev.hearth.session.snapshot.PythonChoice;
import dev.hearth.session.snapshot.UploadList;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.variables.Variables;
import dev.hearth.workers.process.Confines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForkRuleTest {
  private static final Path FOLDER = Path.of("artifacts");

  private final ForkRule rule = new ForkRule(List.of("CUDA_*"));

  @ParameterizedTest
  @ValueSource(strings = {"AWS_SECRET_ACCESS_KEY", "HTTPS_PROXY", "PATH", "TZ_NAME", "MY_LD_PATH"})
  void anOrdinaryVariableIsSetAfterTheFork(String name) {
    assertThat(rule.recipe(spec(Map.of(name, "x")), null, FOLDER, Set.of(), null))
        .isEqualTo(ForkRule.Recipe.shared(false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"TZ", "LC_TIME", "PYTHONUTF8", "MKL_NUM_THREADS", "CUDA_HOME", "OBSERVED"})
  void oneThatIsReadAtTheStartIsAllThatTheRecipeHolds(String name) {
    assertThat(
            rule.recipe(
                spec(Map.of(name, "x", "KEY", "y")), null, FOLDER, Set.of("OBSERVED"), null))
        .isEqualTo(new ForkRule.Recipe(null, Variables.of(Map.of(name, "x")), null, false, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PYTHONPATH", "LD_PRELOAD", "HOME"})
  void oneThatLoadsCodeMakesEverythingCount(String name) {
    Map<String, String> session = Map.of(name, "x", "KEY", "y");
    assertThat(rule.recipe(spec(session), null, FOLDER, Set.of(), null))
        .isEqualTo(
            new ForkRule.Recipe(
                null,
                Variables.of(session),
                new ForkRule.SessionFiles(FOLDER, "", Preload.NOTHING),
                false,
                null));
  }

  @Test
  void importsThatListTheEnvironmentReadEveryVariable() {
    assertThat(
            rule.recipe(spec(Map.of("KEY", "y")), null, FOLDER, Set.of("*"), null)
                .variables()
                .variables())
        .containsKey("KEY");
  }

  @Test
  void confinedUsersShareOnlyAForkServerThatHasRunNothingOfTheirs() {
    Confines confines = new Confines("ada", Path.of("home"), null, null, GrantedFolders.NONE);
    WorkerSpec packages =
        WorkerSpec.of(Map.of(PythonChoice.PACKAGES, "six"), null, UploadList.NONE, "home");

    assertThat(rule.recipe(spec(Map.of("KEY", "y")), null, FOLDER, Set.of(), confines))
        .isEqualTo(ForkRule.Recipe.shared(true));
    assertThat(List.of(packages, spec(Map.of("TZ", "x")), spec(Map.of("LD_PRELOAD", "x"))))
        .allSatisfy(
            spec ->
                assertThat(rule.recipe(spec, null, FOLDER, Set.of(), confines).confines())
                    .isEqualTo(confines));
  }

  @Test
  void theManualListsEveryName() throws IOException {
    String manual = Files.readString(Path.of("docs/internals/workers.md"));
    assertThat(Stream.concat(ForkRule.LOADS_CODE.stream(), ForkRule.READ_AT_START.stream()))
        .allSatisfy(name -> assertThat(manual).contains("`" + name + "`"));
  }

  private static WorkerSpec spec(Map<String, String> variables) {
    return WorkerSpec.PLAIN.withVariables(variables);
  }
}
