package dev.hearth.admin.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.CallerRights;
import dev.hearth.auth.AccessMode;
import dev.hearth.auth.gate.Authenticator;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.errors.CallStatus;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Principal;
import dev.hearth.secrets.Secrets;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The calls on secrets, for REST and gRPC alike. Each change goes to the audit log. */
@Singleton
public class SecretAdministration {
  public static final int MAX_VALUE_BYTES = 65_536;

  private static final Logger LOG = LoggerFactory.getLogger(SecretAdministration.class);
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,127}");

  private final Secrets secrets;
  private final CallerRights caller;
  private final Authenticator authenticator;
  private final AdminAudit audit;

  SecretAdministration(
      Secrets secrets, CallerRights caller, Authenticator authenticator, AdminAudit audit) {
    this.secrets = secrets;
    this.caller = caller;
    this.authenticator = authenticator;
    this.audit = audit;
  }

  public SecretsView list() {
    return new SecretsView(
        onDisk(() -> secrets.list(caller.actor())).stream()
            .map(one -> new SecretsView.Secret(one.name(), one.owner().name(), one.updateTime()))
            .toList());
  }

  public void put(String name, @Nullable String value) {
    checkName(name);
    if (value == null) {
      throw new InvalidFieldException("value", "is required");
    }
    if (value.indexOf('\0') >= 0 || !UTF_8.newEncoder().canEncode(value)) {
      throw new InvalidFieldException(
          "value", "must be text without NUL. Encode other bytes, for example as Base64");
    }
    if (value.getBytes(UTF_8).length > MAX_VALUE_BYTES) {
      throw new AdminException(
          CallStatus.TOO_LARGE, "value", "is over " + MAX_VALUE_BYTES + " bytes");
    }
    Actor actor = caller.actor();
    // Without authentication the caller has a stand-in name, which a real user might bear later.
    Principal owner = authenticator.mode() == AccessMode.REQUIRED ? actor.self() : Principal.ADMINS;
    conclude("PutSecret", name, onDisk(() -> secrets.put(actor, owner, name, value)));
  }

  public void delete(String name) {
    checkName(name);
    conclude("DeleteSecret", name, onDisk(() -> secrets.delete(caller.actor(), name)));
  }

  private static void checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new InvalidFieldException(
          "name",
          "must be 1 to 128 of A-Z, a-z, 0-9, '_', '.' and '-', and not begin with the last two");
    }
  }

  private void conclude(String call, String name, Secrets.Result result) {
    switch (result) {
      case NOT_FOUND -> throw new AdminException(CallStatus.NOT_FOUND, "name", "names no secret");
      case NOT_MANAGED ->
          throw new AdminException(
              CallStatus.FORBIDDEN,
              null,
              "This secret is somebody else's. Only its owner and an admin may change it.");
      case TOO_MANY ->
          throw new AdminException(
              CallStatus.IN_USE,
              null,
              "One owner may have %d secrets. Delete some.".formatted(Secrets.MAX_PER_OWNER));
      case CREATED, ROTATED, DELETED ->
          audit.record(call, "secret " + name, result.name().toLowerCase(Locale.ROOT));
    }
  }

  private static <T> T onDisk(Callable<T> call) {
    try {
      return call.call();
    } catch (Exception e) {
      LOG.error("The store of secrets failed: {}", e.toString());
      throw new AdminException(
          CallStatus.INTERNAL, null, "The store of secrets failed. The server's log says why.");
    }
  }
}
