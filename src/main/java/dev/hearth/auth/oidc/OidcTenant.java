package dev.hearth.auth.oidc;

import dev.hearth.auth.AuthConfig;
import dev.hearth.common.StartFailure;
import io.quarkus.oidc.Oidc;
import io.quarkus.oidc.OidcTenantConfigBuilder;
import io.quarkus.oidc.runtime.OidcConfig;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.stream.Stream;

/** Turns Quarkus's OIDC extension on when a provider is named, and otherwise leaves it off. */
@Singleton
class OidcTenant {
  /** A provider whose clock is ahead makes tokens that are not valid here yet. */
  private static final int CLOCK_SKEW_SECONDS = 60;

  /**
   * A separator that never matches. Splitting at spaces would find a role in "former
   * hearth-viewer".
   */
  private static final String MATCHES_NOTHING = "(?!)";

  void configure(@Observes Oidc oidc, AuthConfig auth, OidcConfig quarkusSettings) {
    AuthConfig.Oidc settings = auth.oidc();
    var defaults = OidcConfig.getDefaultTenant(quarkusSettings);
    if (settings.url().isEmpty()) {
      if (settings.audience().isPresent() || defaults.authServerUrl().isPresent()) {
        throw new StartFailure(
            "OIDC is only partly configured. Set hearth.auth.oidc.url to the issuer's URL.");
      }
      return;
    }
    String url = settings.url().get();
    if (!url.matches("https?://[^\\s/]+\\S*")) {
      throw new StartFailure(
          "hearth.auth.oidc.url is not a URL. Give the issuer's, which begins with https://.");
    }
    String audience =
        settings
            .audience()
            .orElseThrow(
                () ->
                    new StartFailure(
                        "Without an audience, a token made for any service would be accepted."
                            + " Set hearth.auth.oidc.audience."));
    if (new RoleMap(settings).isEmpty()) {
      throw new StartFailure(
          "Which of the provider's groups give roles? List them in hearth.auth.oidc.groups.user,"
              + " .trusted, .gateway, .viewer and .admin, or set hearth.auth.oidc.role-prefix. To give"
              + " everybody a role, set hearth.auth.oidc.default-roles.");
    }
    oidc.create(
        new OidcTenantConfigBuilder(defaults)
            .enableTenant()
            .authServerUrl(url)
            .token()
            .audience(audience)
            .principalClaim(settings.userClaim())
            .lifespanGrace(defaults.token().lifespanGrace().orElse(CLOCK_SKEW_SECONDS))
            // An introspection's answer is not checked against the audience.
            .allowOpaqueTokenIntrospection(false)
            .allowJwtIntrospection(false)
            .end()
            .roles()
            .roleClaimPath(settings.roleClaims().stream().flatMap(OidcTenant::readings).toList())
            .roleClaimSeparator(defaults.roles().roleClaimSeparator().orElse(MATCHES_NOTHING))
            .end()
            .build());
  }

  /** A slash may mean a nested claim or be part of a name, which Quarkus wants quoted. Try both. */
  private static Stream<String> readings(String claim) {
    return claim.contains("/") && !claim.contains("\"")
        ? Stream.of(claim, '"' + claim.strip() + '"')
        : Stream.of(claim);
  }
}
