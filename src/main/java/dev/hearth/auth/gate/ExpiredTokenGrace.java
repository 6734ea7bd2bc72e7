package dev.hearth.auth.gate;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hearth.auth.Caller;
import dev.hearth.auth.tokens.Tokens;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets an expired token finish the queries that it began or continued while it was valid. One query
 * takes many calls: the client reattaches every two minutes, and PySpark reads a conf after the
 * last row. The token may make those calls, and may interrupt and close the sessions that it used.
 *
 * <p>The caches' keys are hashes, because a token is a secret and a client's ids can be of any
 * length.
 */
final class ExpiredTokenGrace {
  static final Duration TIME_TO_PRESENT = Duration.ofMinutes(1);
  static final Duration TIME_TO_STOP = Duration.ofDays(1);
  private static final int MAX_ENTRIES = 50_000;

  /** One token in one session. */
  private record Use(String hash) {
    Use(String token, ConnectStep step) {
      this(Tokens.hash(token + "\n" + step.session()));
    }
  }

  /** One operation, whichever of its caller's tokens asks for it. */
  private record Operation(String hash) {
    Operation(Caller caller, ConnectStep step) {
      this(Tokens.hash(String.join("\n", caller.name(), step.session(), step.operationId())));
    }
  }

  private final Cache<Use, Caller> callers;
  private final Cache<Operation, Set<Use>> unreleased;
  private final Cache<Use, Caller> releasedAfterExpiry;

  ExpiredTokenGrace(Ticker clock) {
    this.callers = bounded(clock).expireAfterWrite(TIME_TO_STOP).build();
    // Clients release their operations. The bounds are for those that vanish instead.
    this.unreleased = bounded(clock).expireAfterAccess(TIME_TO_STOP).build();
    this.releasedAfterExpiry = bounded(clock).expireAfterWrite(TIME_TO_PRESENT).build();
  }

  /**
   * Records a request with a valid token. A renewed token joins the operations that it continues.
   */
  void note(String token, ConnectStep step, Caller caller) {
    Use use = new Use(token, step);
    Operation operation = new Operation(caller, step);
    callers.put(use, caller);
    switch (step.kind()) {
      case BEGIN ->
          unreleased
              .asMap()
              .computeIfAbsent(operation, key -> ConcurrentHashMap.newKeySet())
              .add(use);
      case CONTINUE -> usesOf(operation).ifPresent(uses -> uses.add(use));
      case RELEASE -> unreleased.invalidate(operation);
      case PRESENT, STOP, OTHER -> {}
    }
  }

  /** The caller that an expired token may send this request as, or empty if it may not. */
  Optional<Caller> allowAfterExpiry(String token, ConnectStep step) {
    Use use = new Use(token, step);
    return Optional.ofNullable(callers.getIfPresent(use))
        .filter(
            caller ->
                switch (step.kind()) {
                  case BEGIN, OTHER -> false;
                  case STOP -> true;
                  case CONTINUE -> carryOn(use, new Operation(caller, step), caller);
                  case RELEASE -> release(use, new Operation(caller, step), caller);
                  case PRESENT -> mayPresent(use);
                });
  }

  private Optional<Set<Use>> usesOf(Operation operation) {
    return Optional.ofNullable(unreleased.getIfPresent(operation));
  }

  private boolean tookPart(Use use, Operation operation) {
    return usesOf(operation).filter(uses -> uses.contains(use)).isPresent();
  }

  /** Continuing an operation also extends the time in which the token may stop the session. */
  private boolean carryOn(Use use, Operation operation, Caller caller) {
    boolean allowed = tookPart(use, operation);
    if (allowed) {
      callers.put(use, caller);
    }
    return allowed;
  }

  /**
   * Adds to one cache before it removes from the other, because PySpark releases on one thread
   * while it reads a conf on another.
   */
  private boolean release(Use use, Operation operation, Caller caller) {
    boolean allowed = tookPart(use, operation);
    if (allowed) {
      releasedAfterExpiry.put(use, caller);
      unreleased.invalidate(operation);
    }
    return allowed;
  }

  private boolean mayPresent(Use use) {
    return unreleased.asMap().values().stream().anyMatch(uses -> uses.contains(use))
        || releasedAfterExpiry.getIfPresent(use) != null;
  }

  private static CacheBuilder<Object, Object> bounded(Ticker clock) {
    return CacheBuilder.newBuilder().ticker(clock).maximumSize(MAX_ENTRIES);
  }
}
