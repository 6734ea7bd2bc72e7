package dev.hearth.auth.oidc;

import dev.hearth.auth.AuthConfig;
import dev.hearth.common.Repeater;
import dev.hearth.common.StartFailure;
import io.quarkus.oidc.runtime.TenantConfigBean;
import io.quarkus.oidc.runtime.TenantConfigContext;
import io.quarkus.runtime.Startup;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import org.jose4j.jwt.consumer.InvalidJwtException;

/**
 * Refreshes the provider's signing keys periodically, so that a withdrawn key stops working. By
 * default Quarkus fetches only on seeing an unknown key. Its other mode, an expiring cache, calls
 * the provider for every forged token, and refuses everybody during an outage.
 */
@Startup
@Singleton
class ProviderKeys {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(15);
  private static final String EMPTY_TOKEN = "e30.e30.";

  private final Optional<Repeater> refresher;

  ProviderKeys(AuthConfig config, TenantConfigBean tenants) {
    Duration interval = config.oidc().keyRefreshInterval();
    if (interval.toSeconds() < 1) {
      throw new StartFailure("hearth.auth.oidc.key-refresh-interval must be 1s or more.");
    }
    this.refresher =
        config
            .oidc()
            .url()
            .map(
                url ->
                    new Repeater(
                        "hearth-oidc-keys", interval, () -> refresh(tenants.getDefaultTenant())));
  }

  /** Quarkus fetches only on the way to checking a token, so it is given an empty one. */
  private static void refresh(TenantConfigContext tenant) {
    if (tenant.ready() && tenant.oidcConfig().jwks().resolveEarly()) {
      tenant
          .provider()
          .refreshJwksAndVerifyJwtToken(EMPTY_TOKEN, false, false, null)
          .onFailure(InvalidJwtException.class)
          .recoverWithNull()
          .await()
          .atMost(TIME_LIMIT);
    }
  }

  @PreDestroy
  void close() {
    refresher.ifPresent(Repeater::close);
  }
}
