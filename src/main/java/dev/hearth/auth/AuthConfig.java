package dev.hearth.auth;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Who may call the server. */
@ConfigMapping(prefix = "hearth.auth")
public interface AuthConfig {
  /**
   * The file of token hashes, which is reread when it changes. By default it is "tokens" in the
   * data folder, and authentication turns on as soon as that exists.
   */
  Optional<Path> tokensFile();

  /**
   * Turns authentication off on any address: whoever reaches a port may run code as the server's
   * user. It is for a server behind a proxy that checks callers itself.
   */
  @WithDefault("false")
  boolean disabled();

  /** Tokens from an OpenID Connect provider. */
  Oidc oidc();

  /** An OpenID Connect provider. Quarkus's own quarkus.oidc.* settings tune the rest. */
  interface Oidc {
    /** The provider's issuer URL. Setting it turns OIDC on. */
    Optional<String> url();

    /** The audience that a token must name, so that one made for another service is refused. */
    Optional<String> audience();

    /** The claim that holds the user id. Choose one that users cannot edit. */
    @WithDefault("sub")
    String userClaim();

    /** The claims that list roles. A slash leads into a nested claim. */
    @WithDefault("groups")
    List<String> roleClaims();

    /** What the provider puts before a role's name: with "hearth-", "hearth-admin" is admin. */
    Optional<String> rolePrefix();

    /** The groups that give each role. A role's own name counts only behind the prefix. */
    Groups groups();

    /** The roles that every accepted token has, whatever its groups. */
    Optional<Set<Role>> defaultRoles();

    /** Accepts ID tokens too, for a provider whose other tokens are opaque or look the same. */
    @WithDefault("false")
    boolean acceptIdTokens();

    /** How often the provider's keys are fetched, and so how long a withdrawn key still works. */
    @WithDefault("1m")
    Duration keyRefreshInterval();
  }

  /** Groups as the role claims spell them: names, ids or paths. */
  interface Groups {
    Optional<List<String>> user();

    Optional<List<String>> gateway();

    Optional<List<String>> trusted();

    Optional<List<String>> viewer();

    Optional<List<String>> admin();
  }
}
