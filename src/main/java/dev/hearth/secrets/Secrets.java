package dev.hearth.secrets;

import dev.hearth.engine.EngineStarted;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Holding;
import dev.hearth.rights.Holdings;
import dev.hearth.rights.Principal;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes, rotates and deletes secrets, one at a time. A secret's owner is stored before its value
 * and forgotten after it, so no value is ever found under another's owner, even after a crash.
 */
@Singleton
public final class Secrets {
  public static final int MAX_PER_OWNER = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(Secrets.class);

  /** What a change came to. */
  public enum Result {
    CREATED,
    ROTATED,
    DELETED,
    /** Also for one on which the actor has no right at all. */
    NOT_FOUND,
    NOT_MANAGED,
    TOO_MANY
  }

  /** All that is shown of a secret. */
  public record Listed(String name, Principal owner, Instant updateTime) {}

  private final Rights rights;
  private final Holdings holdings;
  private final SecretFile file;
  private final Event<SecretChanged> changes;
  private final AtomicLong version = new AtomicLong();

  Secrets(Rights rights, Holdings holdings, SecretFile file, Event<SecretChanged> changes) {
    this.rights = rights;
    this.holdings = holdings;
    this.file = file;
    this.changes = changes;
  }

  /** Those on which the actor has some right, by name. */
  public List<Listed> list(Actor actor) throws IOException {
    return file.updateTimes().entrySet().stream()
        .filter(one -> rights.sees(actor, Securable.ofSecret(one.getKey())))
        .map(one -> new Listed(one.getKey(), ownerOf(one.getKey()), one.getValue()))
        .toList();
  }

  /**
   * Makes the secret, or rotates it if the actor manages it.
   *
   * @param owner for a new secret
   */
  public Result put(Actor actor, Principal owner, String name, String value) throws IOException {
    Result result;
    synchronized (this) {
      result = file.has(name) ? rotate(actor, name, value) : create(owner, name, value);
    }
    if (result == Result.ROTATED) {
      announce(name);
    }
    return result;
  }

  public Result delete(Actor actor, String name) throws IOException {
    Securable secret = Securable.ofSecret(name);
    synchronized (this) {
      if (!file.has(name) || !rights.sees(actor, secret)) {
        return Result.NOT_FOUND;
      }
      if (!rights.manages(actor, secret)) {
        return Result.NOT_MANAGED;
      }
      file.delete(name);
      holdings.forget(secret);
    }
    announce(name);
    return Result.DELETED;
  }

  /** Grows with each rotation and deletion, before {@link SecretChanged} is fired. */
  public long version() {
    return version.get();
  }

  /** Gives the admins the secrets whose owners were lost, so that they can be granted again. */
  synchronized void adoptOwnerless(@Observes EngineStarted event) {
    try {
      holdings.adopt(
          file.updateTimes().keySet().stream()
              .collect(
                  Collectors.toMap(
                      Securable::ofSecret, name -> Holding.ownedBy(Principal.ADMINS))));
    } catch (Exception e) {
      LOG.warn("The secrets' owners could not be checked: {}", e.toString());
    }
  }

  private Result rotate(Actor actor, String name, String value) throws IOException {
    if (!rights.manages(actor, Securable.ofSecret(name))) {
      return Result.NOT_MANAGED;
    }
    file.write(name, value);
    return Result.ROTATED;
  }

  private Result create(Principal owner, String name, String value) throws IOException {
    long owned =
        file.updateTimes().keySet().stream().map(this::ownerOf).filter(owner::equals).count();
    if (owned >= MAX_PER_OWNER) {
      return Result.TOO_MANY;
    }
    Securable secret = Securable.ofSecret(name);
    holdings.begin(secret, Holding.ownedBy(owner));
    try {
      file.write(name, value);
    } catch (IOException e) {
      holdings.forget(secret);
      throw e;
    }
    return Result.CREATED;
  }

  private Principal ownerOf(String name) {
    return holdings.of(Securable.ofSecret(name)).owner();
  }

  private void announce(String name) {
    version.incrementAndGet();
    changes.fire(new SecretChanged(name));
  }
}
