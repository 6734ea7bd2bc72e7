package dev.hearth.auth.oidc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.auth.AuthConfig;
import dev.hearth.auth.Role;
import io.quarkus.runtime.configuration.DurationConverter;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RoleMapTest {
  private static Set<Role> roles(Map<String, String> settings, String... groups) {
    var builder =
        new SmallRyeConfigBuilder()
            .withConverter(Duration.class, 100, new DurationConverter())
            .withMapping(AuthConfig.class);
    settings.forEach((key, value) -> builder.withDefaultValue("hearth.auth.oidc." + key, value));
    AuthConfig config = builder.build().getConfigMapping(AuthConfig.class);
    return new RoleMap(config.oidc()).rolesOf(Set.of(groups));
  }

  @Test
  void aGroupGivesTheRoleOfItsNameOnlyIfItIsListed() {
    assertThat(roles(Map.of(), "admin", "staff")).isEmpty();
    assertThat(roles(Map.of("groups.admin", "admin"), "admin")).containsExactly(Role.ADMIN);
  }

  @Test
  void eachRoleHasItsOwnListOfGroups() {
    var map =
        Map.of(
            "groups.user", "/staff, Data Science",
            "groups.gateway", "proxies",
            "groups.viewer", "/staff",
            "groups.admin", "0d6f3c52");

    assertThat(roles(map, "/staff")).containsExactly(Role.USER, Role.VIEWER);
    assertThat(roles(map, "Data Science")).containsExactly(Role.USER);
    assertThat(roles(map, "proxies", "0d6f3c52")).containsExactly(Role.GATEWAY, Role.ADMIN);
    assertThat(roles(map, "/staff/former", "staff")).isEmpty();
  }

  @Test
  void besideAListARolesNameCountsOnlyBehindAPrefix() {
    assertThat(roles(Map.of("groups.user", "/staff"), "admin")).isEmpty();
    assertThat(roles(Map.of("groups.user", "/staff", "role-prefix", "h-"), "h-admin"))
        .containsExactly(Role.ADMIN);
  }

  @Test
  void everybodyHasTheDefaultRoles() {
    var defaults = Map.of("default-roles", "user, viewer");

    assertThat(roles(defaults)).containsExactly(Role.USER, Role.VIEWER);
    assertThat(roles(defaults, "admin")).containsExactly(Role.USER, Role.VIEWER);
  }
}
