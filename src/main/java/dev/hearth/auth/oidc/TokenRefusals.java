package dev.hearth.auth.oidc;

import com.google.common.base.Throwables;
import com.google.common.cache.CacheBuilder;
import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.TokenFault;
import dev.hearth.common.SafeText;
import io.quarkus.oidc.OIDCException;
import io.quarkus.oidc.runtime.TenantConfigBean;
import io.quarkus.oidc.runtime.TenantConfigContext;
import io.smallrye.mutiny.TimeoutException;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jose4j.jwt.consumer.ErrorCodes;
import org.jose4j.jwt.consumer.InvalidJwtException;
import org.jose4j.lang.UnresolvableKeyException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Classifies and logs why a token failed. The library's own messages would quote the token. */
@Singleton
class TokenRefusals {
  private static final Logger LOG = LoggerFactory.getLogger(TokenRefusals.class);
  private static final int CLAIM_LENGTH = 200;

  private final TenantConfigBean tenants;

  /** Anybody can send a bad token, so each fault gets a line a minute. The audit log has all. */
  private final Set<TokenFault> logged =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder()
              .expireAfterWrite(Duration.ofMinutes(1))
              .<TokenFault, Boolean>build()
              .asMap());

  TokenRefusals(TenantConfigBean tenants) {
    this.tenants = tenants;
  }

  /** Whether the token may be signed with a key that the provider has only just published. */
  boolean mayNeedNewKey(Throwable failure, TokenClaims claims) {
    return !isForeign(claims) && cause(failure, UnresolvableKeyException.class).isPresent();
  }

  AccessDeniedException of(Throwable failure, TokenClaims claims) {
    // This comes first, because a foreign token fails on its key before its issuer is checked.
    if (isForeign(claims)) {
      return of(TokenFault.WRONG_ISSUER, claims);
    }
    if (mayNeedNewKey(failure, claims)) {
      return of(TokenFault.UNKNOWN_KEY, claims);
    }
    Optional<InvalidJwtException> invalid = cause(failure, InvalidJwtException.class);
    if (invalid.isPresent()) {
      return ofInvalid(invalid.get(), claims);
    }
    if (Throwables.getCausalChain(failure).stream().anyMatch(TokenRefusals::isOutage)) {
      LOG.warn(
          "The OIDC provider does not answer: {}", Throwables.getRootCause(failure).toString());
      return AccessDeniedException.providerUnavailable();
    }
    return of(TokenFault.MALFORMED, claims);
  }

  AccessDeniedException of(TokenFault fault, TokenClaims claims) {
    if (!logged.contains(fault) && logged.add(fault)) {
      LOG.warn(
          "An OIDC token was refused: {}. It names the issuer {} and the audience {}, and this"
              + " server expects {} and {}.",
          fault.label(),
          SafeText.cut(String.valueOf(claims.json().getValue("iss")), CLAIM_LENGTH),
          SafeText.cut(String.valueOf(claims.json().getValue("aud")), CLAIM_LENGTH),
          issuer().orElse("any issuer"),
          tenants.getDefaultTenant().oidcConfig().token().audience().orElse(List.of()));
    }
    return AccessDeniedException.invalidToken(fault);
  }

  private AccessDeniedException ofInvalid(InvalidJwtException invalid, TokenClaims claims) {
    if (invalid.hasErrorCode(ErrorCodes.SIGNATURE_INVALID)) {
      return of(TokenFault.BAD_SIGNATURE, claims);
    }
    if (invalid.hasErrorCode(ErrorCodes.ISSUER_MISSING)) {
      return of(TokenFault.WRONG_ISSUER, claims);
    }
    if (invalid.hasErrorCode(ErrorCodes.AUDIENCE_INVALID)
        || invalid.hasErrorCode(ErrorCodes.AUDIENCE_MISSING)) {
      return of(TokenFault.WRONG_AUDIENCE, claims);
    }
    if (invalid.hasErrorCode(ErrorCodes.NOT_YET_VALID)) {
      return of(TokenFault.NOT_YET_VALID, claims);
    }
    return invalid.hasExpired()
        ? AccessDeniedException.expiredToken(null)
        : of(TokenFault.MALFORMED, claims);
  }

  private boolean isForeign(TokenClaims claims) {
    Optional<String> stated = claims.text("iss");
    return stated.isPresent() && issuer().isPresent() && !stated.equals(issuer());
  }

  /**
   * The issuer that Quarkus requires: the configured one, or else the one that the provider states.
   */
  private Optional<String> issuer() {
    TenantConfigContext tenant = tenants.getDefaultTenant();
    return tenant
        .oidcConfig()
        .token()
        .issuer()
        .or(() -> Optional.ofNullable(tenant.getOidcMetadata()).map(known -> known.getIssuer()))
        .filter(issuer -> !issuer.equals("any"));
  }

  private static <T> Optional<T> cause(Throwable failure, Class<T> type) {
    return Throwables.getCausalChain(failure).stream()
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst();
  }

  private static boolean isOutage(Throwable cause) {
    return cause instanceof OIDCException
        || cause instanceof TimeoutException
        || cause instanceof IOException;
  }
}
