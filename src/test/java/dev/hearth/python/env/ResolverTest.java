package dev.hearth.python.env;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.hearth.session.snapshot.PythonChoice;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ResolverTest {
  @Test
  void aChoiceThatAddsNothingNeedsNoEnvironmentEvenWithTheFeatureOff() throws IOException {
    assertThat(setOf("3.11", "# none\npyspark==4.0.0", false)).isEmpty();
  }

  @Test
  void theSwitchTurnsOffPackagesAndOtherInterpreters() {
    assertThatIOException()
        .isThrownBy(() -> setOf("3.11", "six", false))
        .withMessageContaining("hearth.packages.enabled");
    assertThatIOException()
        .isThrownBy(() -> setOf("3.13", "", false))
        .withMessageContainingAll("3.13", "3.11", "hearth.packages.enabled");
  }

  @Test
  void aVersionOutsideTheRangeIsNamedWithTheServersAndTheRemedy() {
    assertThatIOException()
        .isThrownBy(() -> setOf("3.9", "", true))
        .withMessageContainingAll("Python 3.9", "server 3.11", "3.10 to 3.14");
  }

  @Test
  void aSetIsKnownByItsContentAndItsPython() throws IOException {
    assertThat(setOf("3.11", "a\nb", true).orElseThrow().key())
        .isEqualTo(setOf("3.11", "B, a # again", true).orElseThrow().key())
        .isNotEqualTo(setOf("3.12", "a\nb", true).orElseThrow().key());
  }

  private static Optional<Resolver.PackageSet> setOf(
      String version, String packages, boolean enabled) throws IOException {
    return Resolver.setOf(
        new PythonChoice(version, packages, Map.of(), false),
        "3.11",
        new PackageSettings(enabled, List.of(), false, false, null, Duration.ZERO, 0, null));
  }
}
