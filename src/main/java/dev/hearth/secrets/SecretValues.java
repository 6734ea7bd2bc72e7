package dev.hearth.secrets;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.SafeText;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.store.DamagedRecord;
import dev.hearth.variables.Refusal;
import dev.hearth.variables.Variables;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkException;
import org.jspecify.annotations.Nullable;

/**
 * Reads secrets for a session. In each method {@code user} is the session's user if it is confined,
 * and otherwise null, since grants bind nobody else.
 */
@Singleton
public final class SecretValues {
  /**
   * A session's variables with the values of its secrets.
   *
   * @param refusal why one of them could not be had. It then stays empty
   */
  public record Filled(Variables environment, @Nullable Refusal refusal) {}

  private final Rights rights;
  private final SecretFile file;

  SecretValues(Rights rights, SecretFile file) {
    this.rights = rights;
    this.file = file;
  }

  public Filled fill(Variables named, @Nullable String user) {
    Map<String, String> values = new HashMap<>(named.variables());
    Refusal first = null;
    for (Map.Entry<String, String> variable : named.secrets().entrySet()) {
      try {
        values.put(variable.getKey(), read(variable.getValue(), user));
      } catch (SparkException e) {
        first = first == null ? SparkErrors.refusalOf(e) : first;
      }
    }
    return new Filled(named.withValues(values), first);
  }

  /** Throws the error for the client, unless the session could use the secret now. */
  public void require(String secret, @Nullable String user) {
    try {
      var unused = read(secret, user);
    } catch (SparkException e) {
      throw SparkErrors.rethrow(e);
    }
  }

  /** The role admin does not count here, so that a grant decides whatever token is used. */
  public boolean mayUse(String secret, @Nullable String user) {
    return user == null
        || rights.may(rights.actor(user, false), Privilege.READ, Securable.ofSecret(secret));
  }

  /** The {@link Variables#mark} of the present value, or empty if there is none to be read. */
  public Optional<String> markOf(String secret) {
    try {
      return file.read(secret).map(value -> Variables.mark(secret, value));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private String read(String secret, @Nullable String user) throws SparkException {
    try {
      while (true) {
        long version = rights.version();
        if (!file.has(secret)) {
          throw missing(secret);
        }
        if (user != null) {
          rights.require(rights.actor(user, false), Privilege.READ, Securable.ofSecret(secret));
        }
        Optional<String> value = file.read(secret);
        // Otherwise the name may have passed to another's secret between the check and the read.
        if (version == rights.version()) {
          return value.orElseThrow(() -> missing(secret));
        }
      }
    } catch (IOException e) {
      throw unreadable(secret, e);
    }
  }

  private static SparkException missing(String secret) {
    String shown = SafeText.name(secret);
    return SparkErrors.of(
        ErrorCondition.SECRET_NOT_FOUND,
        "No secret is named '%s'. Store it with PUT /api/v1/secrets/{name}, or unset the conf under '%s' that names it."
            .formatted(shown, Variables.FROM_SECRET),
        Map.of("secret", shown));
  }

  private static SparkException unreadable(String secret, IOException cause) {
    String shown = SafeText.name(secret);
    String why =
        cause instanceof DamagedRecord
            ? "it was encrypted under another key, or is damaged"
            : "the server cannot read its key or its store";
    return SparkErrors.of(
        ErrorCondition.SECRET_UNREADABLE,
        "The secret '%s' cannot be used, because %s. The operator can restore the key (hearth.sessions.key-file, or else secrets/key in the data folder), or its owner can store it again."
            .formatted(shown, why),
        Map.of("secret", shown));
  }
}
