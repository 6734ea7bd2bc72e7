package dev.hearth.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.auth.AuthConfig;
import dev.hearth.auth.tls.TlsConfig;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.config.ConfigMappingInterface.Property;
import jakarta.inject.Inject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.Config;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class SettingsTest {
  private static final Pattern ROW = Pattern.compile("(?m)^\\| `(hearth\\.[^`]+)` \\| (.*?) \\|");

  @Inject SettingNames names;
  @Inject Config config;

  @Test
  void theReferenceListsEverySettingWithItsDefault() throws IOException {
    Map<String, String> documented =
        ROW.matcher(Files.readString(Path.of("docs/configuration.md")))
            .results()
            .collect(Collectors.toMap(row -> row.group(1), row -> row.group(2)));
    assertThat(documented.keySet()).containsExactlyInAnyOrderElementsOf(names.settings().keySet());
    for (Map.Entry<String, Property> setting : names.settings().entrySet()) {
      if (setting.getValue().hasDefaultValue()) {
        assertThat(documented.get(setting.getKey()))
            .as(setting.getKey())
            .startsWith("`" + setting.getValue().getDefaultValue() + "`");
      }
    }
  }

  @Test
  void aMisspeltKeyIsRefusedWithTheNearestOne() {
    assertThatThrownBy(() -> names.checkKey("hearth.shutdwn.grace"))
        .hasMessageContaining("Did you mean hearth.shutdown.grace?");
  }

  @Test
  void aMisspeltVariableIsRefusedWithTheNearestOne() {
    assertThatThrownBy(() -> names.checkVariable("HEARTH_LIMITS_MAX_VARIABLE"))
        .hasMessageContaining("Did you mean HEARTH_LIMITS_MAX_VARIABLES?");
  }

  @Test
  void aCommandThatKnowsFewSettingsMistakesNoOtherForATypo() {
    SettingNames few =
        SettingNames.ofOnly(config, List.of(ServerConfig.class, AuthConfig.class, TlsConfig.class));
    assertThatCode(() -> names.settings().keySet().forEach(few::checkKey))
        .doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(strings = {"HEARTH_DATADIR", "HEARTH_CONECT_PORT", "HEARTH_SHUTDOWN_TIMEOUT"})
  void aMisspeltVariableIsRefused(String variable) {
    assertThatThrownBy(() -> names.checkVariable(variable)).hasMessageContaining(variable);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HEARTH_SHUTDOWN_GRACE",
        "HEARTH_AOT_CACHE",
        "HEARTH_JAVA_OPTS",
        "HEARTH_CONNECT_URL",
        "HEARTH_ADMIN_URL",
        "HEARTH_ADMIN_SERVICE_HOST",
        "HEARTH_PORT"
      })
  void otherProgramsVariablesAreLeftAlone(String variable) {
    assertThatCode(() -> names.checkVariable(variable)).doesNotThrowAnyException();
  }
}
