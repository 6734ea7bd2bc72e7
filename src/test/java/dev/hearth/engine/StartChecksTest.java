package dev.hearth.engine;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.common.StartFailure;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.DurationConverter;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StartChecksTest {
  private static void check(Map<String, String> settings) {
    SmallRyeConfig config =
        new SmallRyeConfigBuilder()
            .withDefaultValues(settings)
            .withConverter(Duration.class, 100, new DurationConverter())
            .withMapping(ServerConfig.class)
            .build();
    SettingNames names = SettingNames.ofOnly(config, List.of(ServerConfig.class));
    new StartChecks(config.getConfigMapping(ServerConfig.class), names).check(new StartupEvent());
  }

  @Test
  void aBusyAdminPortIsNamedWithItsVariable() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = String.valueOf(taken.getLocalPort());
      assertThatThrownBy(() -> check(Map.of("hearth.admin-port", port)))
          .isInstanceOf(StartFailure.class)
          .hasMessageContainingAll(port, "HEARTH_ADMIN_PORT");
    }
  }

  @Test
  void onePortCannotServeBoth() {
    assertThatThrownBy(() -> check(Map.of("hearth.connect-port", "8080")))
        .hasMessageContaining("are both 8080");
  }
}
