package dev.hearth.auth.gate;

import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.AccessMode;
import dev.hearth.auth.AuthConfig;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Role;
import dev.hearth.auth.oidc.OidcTokens;
import dev.hearth.auth.tls.Tls;
import dev.hearth.auth.tokens.TokenFile;
import dev.hearth.auth.tokens.TokenStore;
import dev.hearth.engine.ServerConfig;
import io.quarkus.runtime.Startup;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows whether tokens are required, and identifies a token's holder. */
@Startup
@Singleton
public class Authenticator {
  private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);

  private final TokenStore store;
  private final OidcTokens oidc;
  private final AccessMode initialMode;

  Authenticator(AuthConfig config, ServerConfig server, OidcTokens oidc, Tls tls) {
    boolean named = config.tokensFile().isPresent();
    this.store = new TokenStore(TokenFile.locate(config.tokensFile(), server.dataDir()), named);
    this.oidc = oidc;
    boolean configured = named || oidc.inUse() || (store.inUse() && !config.disabled());
    this.initialMode = AccessMode.choose(server.host(), configured, config.disabled());

    if (initialMode == AccessMode.DISABLED) {
      LOG.warn("Authentication is off: whoever reaches {} can run code here.", server.host());
    } else if (tls.keyManager().isEmpty() && !AccessMode.isLoopback(server.host())) {
      LOG.warn(
          "Tokens reach this server in plain text. Set hearth.tls.certificate and hearth.tls.key,"
              + " or end TLS in a proxy that you trust.");
    }
  }

  public AccessMode mode() {
    return initialMode == AccessMode.OPEN && store.inUse() ? AccessMode.REQUIRED : initialMode;
  }

  /** Whether the token file has a token of this holder's with the role, which has not expired. */
  public boolean hasToken(String holder, Role role) {
    return store.has(holder, role, Instant.now());
  }

  /** The token's holder, or an {@link AccessDeniedException}. Only OIDC may have to wait. */
  Uni<Caller> identify(String token) {
    return Uni.createFrom()
        .optional(() -> store.find(token, Instant.now()))
        .onItem()
        .ifNull()
        .switchTo(() -> oidc.verify(token));
  }
}
