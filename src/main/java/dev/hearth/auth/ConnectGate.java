package dev.hearth.auth;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/**
 * Admits Spark Connect calls. A client fetches a long query's results in many calls, so a token
 * that has expired, but was not revoked, may still reattach to and release the operations that it
 * began.
 */
@Singleton
public class ConnectGate {
  /** An operation, as its client names it. */
  public record Operation(String statedUser, String sessionId, String operationId) {}

  private record Grant(String tokenHash, String operationHash) {}

  private final Gatekeeper gatekeeper;

  /** Clients release their operations. The bounds are for those that vanish instead. */
  private final Cache<Grant, Caller> starters =
      CacheBuilder.newBuilder().maximumSize(50_000).expireAfterAccess(Duration.ofDays(1)).build();

  ConnectGate(Gatekeeper gatekeeper) {
    this.gatekeeper = gatekeeper;
  }

  /**
   * Admits a call. It may block on the OIDC provider.
   *
   * @throws AccessDeniedException if the call is refused
   */
  public Caller admit(Attempt attempt) {
    return gatekeeper
        .admit(attempt, attempt.bearerToken(), Permission.CONNECT)
        .await()
        .indefinitely();
  }

  /**
   * Admits a call that continues an operation, once its message has said which. A stranger is
   * refused at once, and an expired token by the function.
   */
  public Function<Operation, Caller> admitToContinue(Attempt attempt) {
    try {
      Caller caller =
          gatekeeper
              .decide(attempt, attempt.bearerToken(), Permission.CONNECT)
              .await()
              .indefinitely();
      return operation -> caller;
    } catch (AccessDeniedException denied) {
      if (denied.denial() != Denial.EXPIRED_TOKEN) {
        throw gatekeeper.recorded(attempt, denied);
      }
      return operation ->
          grant(attempt, operation)
              .map(starters::getIfPresent)
              .orElseThrow(() -> gatekeeper.recorded(attempt, denied));
    }
  }

  /** Notes that an admitted call begins the operation. */
  public void begun(Attempt attempt, Operation operation, Caller caller) {
    grant(attempt, operation).ifPresent(grant -> starters.put(grant, caller));
  }

  /** Notes that the client is done with the operation. */
  public void released(Attempt attempt, Operation operation) {
    grant(attempt, operation).ifPresent(starters::invalidate);
  }

  /** The operation is hashed too, since its client chooses how long its ids are. */
  private static Optional<Grant> grant(Attempt attempt, Operation operation) {
    return attempt
        .bearerToken()
        .map(token -> new Grant(Tokens.hash(token), Tokens.hash(operation.toString())));
  }
}
