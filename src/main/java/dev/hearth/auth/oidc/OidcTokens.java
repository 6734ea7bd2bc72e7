package dev.hearth.auth.oidc;

import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.AuthConfig;
import dev.hearth.auth.Caller;
import dev.hearth.auth.TokenFault;
import io.quarkus.oidc.AccessTokenCredential;
import io.quarkus.oidc.TenantIdentityProvider;
import io.quarkus.oidc.runtime.OidcConfig;
import io.quarkus.security.identity.SecurityIdentity;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks the provider's signed tokens, for every port, through Quarkus's OIDC extension. */
@Singleton
public class OidcTokens {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(15);
  private static final Pattern SIGNED_TOKEN = Pattern.compile("[\\w-]+\\.[\\w-]+\\.[\\w-]+");

  /**
   * Quarkus fetches keys at most every 500 ms (see application.properties). A token with an unknown
   * key is retried after this delay, and once more in case the fetch was still running.
   */
  private static final Duration UNTIL_NEXT_FETCH = Duration.ofMillis(600);

  private final AuthConfig.Oidc settings;
  private final TenantIdentityProvider provider;
  private final TokenRefusals refusals;
  private final RoleMap roles;
  private final boolean exactExpiry;

  OidcTokens(
      AuthConfig config,
      OidcConfig quarkus,
      TenantIdentityProvider provider,
      TokenRefusals refusals) {
    this.settings = config.oidc();
    this.provider = provider;
    this.refusals = refusals;
    this.roles = new RoleMap(settings);
    this.exactExpiry = OidcConfig.getDefaultTenant(quarkus).token().lifespanGrace().isEmpty();
  }

  public boolean inUse() {
    return settings.url().isPresent();
  }

  /** The token's holder. Every failure is an {@link AccessDeniedException}. */
  public Uni<Caller> verify(String token) {
    if (!inUse() || !SIGNED_TOKEN.matcher(token).matches()) {
      return Uni.createFrom().failure(AccessDeniedException.invalidToken());
    }
    TokenClaims claims = TokenClaims.of(token);
    return Uni.createFrom()
        .deferred(() -> provider.authenticate(new AccessTokenCredential(token)))
        .onFailure(failure -> refusals.mayNeedNewKey(failure, claims))
        .retry()
        .withBackOff(UNTIL_NEXT_FETCH, UNTIL_NEXT_FETCH)
        .withJitter(0)
        .atMost(2)
        .ifNoItem()
        .after(TIME_LIMIT)
        .fail()
        .onFailure()
        .transform(failure -> refusals.of(failure, claims))
        .map(identity -> caller(identity, claims));
  }

  private Caller caller(SecurityIdentity identity, TokenClaims claims) {
    if (claims.isIdToken() && !settings.acceptIdTokens()) {
      throw refusals.of(TokenFault.ID_TOKEN, claims);
    }
    if (claims.isUnverified(settings.userClaim())
        || settings.roleClaims().stream().map(String::strip).anyMatch(claims::isUnverified)) {
      throw refusals.of(TokenFault.UNVERIFIED_CLAIM, claims);
    }
    // The principal's own name would fall back to other claims, which a user may be able to edit.
    String user =
        claims
            .text(settings.userClaim())
            .orElseThrow(() -> refusals.of(TokenFault.NO_USER, claims));
    // Checked here, because Quarkus's allowance for clock skew would extend the token's life.
    if (exactExpiry && claims.hasExpired(Instant.now())) {
      throw AccessDeniedException.expiredToken(user);
    }
    Set<String> groups = new HashSet<>(identity.getRoles());
    settings.roleClaims().forEach(claim -> claims.scopesIn(claim.strip()).forEach(groups::add));
    return new Caller(user, roles.rolesOf(groups), Optional.of(groups));
  }
}
