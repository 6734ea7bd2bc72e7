package dev.hearth.auth.oidc;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A token's claims. They cannot be trusted until its signature has been checked. */
record TokenClaims(JsonObject json) {
  /** OAuth defines these as words with spaces between them. Any other string is one name. */
  private static final List<String> SCOPES = List.of("scope", "scp");

  /** OpenID Connect puts these into ID tokens. */
  private static final List<String> ID_TOKEN_CLAIMS = List.of("nonce", "at_hash", "c_hash");

  /** The claims of a token of three parts, or none if its middle part is no JSON object. */
  static TokenClaims of(String token) {
    try {
      byte[] payload = Base64.getUrlDecoder().decode(token.split("\\.", -1)[1]);
      return new TokenClaims(new JsonObject(Buffer.buffer(payload)));
    } catch (IllegalArgumentException | DecodeException e) {
      return new TokenClaims(new JsonObject());
    }
  }

  Optional<String> text(String claim) {
    return json.getValue(claim) instanceof String text && !text.isEmpty()
        ? Optional.of(text)
        : Optional.empty();
  }

  boolean hasExpired(Instant now) {
    return json.getValue("exp") instanceof Number end && now.getEpochSecond() >= end.longValue();
  }

  /**
   * No standard claim tells an ID token from an access token. Keycloak and Cognito state the kind.
   * Otherwise a nonce or a hash marks an ID token, unless there is a scope too, because some access
   * tokens repeat the nonce.
   */
  boolean isIdToken() {
    return Stream.of("typ", "token_use")
            .anyMatch(claim -> text(claim).orElse("").equalsIgnoreCase("id"))
        || (ID_TOKEN_CLAIMS.stream().anyMatch(json::containsKey)
            && SCOPES.stream().noneMatch(json::containsKey));
  }

  /** Whether a claim such as email_verified is false. Providers may send it as text, or omit it. */
  boolean isUnverified(String claim) {
    Object verified = json.getValue(claim + "_verified");
    return json.containsKey(claim)
        && verified != null
        && !Boolean.parseBoolean(verified.toString());
  }

  /** The single scopes, if the claim is a list of them in one string. */
  Stream<String> scopesIn(String claim) {
    return text(claim).filter(all -> SCOPES.contains(claim)).stream()
        .flatMap(all -> Stream.of(all.split(" ", -1)));
  }
}
