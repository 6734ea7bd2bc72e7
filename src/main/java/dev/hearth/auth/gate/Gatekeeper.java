package dev.hearth.auth.gate;

import dev.hearth.audit.AuditLog;
import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.AccessMode;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Denial;
import dev.hearth.auth.Permission;
import dev.hearth.auth.tokens.CallbackCredentials;
import dev.hearth.engine.ServerConfig;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Admits or refuses the calls of every port, and audits and counts the refusals. */
@Singleton
class Gatekeeper {
  private final Authenticator authenticator;
  private final CallbackCredentials callbacks;
  private final AuditLog audit;
  private final MeterRegistry meters;
  private final String boundHost;
  private final Event<CallerAdmitted> admissions;

  Gatekeeper(
      Authenticator authenticator,
      CallbackCredentials callbacks,
      AuditLog audit,
      MeterRegistry meters,
      Event<CallerAdmitted> admissions,
      ServerConfig server) {
    this.admissions = admissions;
    this.authenticator = authenticator;
    this.callbacks = callbacks;
    this.audit = audit;
    this.meters = meters;
    this.boundHost = server.host();
    // Register each counter at zero. One that first appears at 1 shows no increase to an alert.
    for (Attempt.Port port : Attempt.Port.values()) {
      for (Denial denial : Denial.values()) {
        if (denial.isFailedLogin()) {
          failedLogins(port, denial);
        }
      }
    }
  }

  /** The caller, or an {@link AccessDeniedException}. It always ends, as OIDC has a time limit. */
  Uni<Caller> admit(Attempt attempt, Optional<String> token, Permission permission) {
    return recording(attempt, decide(attempt, token, permission));
  }

  /** As {@link #admit}, but a refusal is not yet {@link #recorded}. */
  Uni<Caller> decide(Attempt attempt, Optional<String> token, Permission permission) {
    return Uni.createFrom()
        .deferred(() -> identify(attempt, token))
        .invoke(
            caller -> {
              if (!caller.may(permission)) {
                throw AccessDeniedException.missingRole(caller, permission);
              }
              admissions.fire(new CallerAdmitted(caller));
            });
  }

  /**
   * Admits a call that needs no token. On an open server another site may link here, but not fetch.
   */
  Uni<Void> admitAnybody(Attempt attempt) {
    return recording(
        attempt,
        Uni.createFrom()
            .voidItem()
            .invoke(
                () -> {
                  if (authenticator.mode() == AccessMode.OPEN) {
                    LoopbackGuard.requireLocal(attempt, boundHost);
                    if (attempt.headers().apply("origin") != null) {
                      LoopbackGuard.requireOwnPage(attempt);
                    }
                  }
                }));
  }

  private Uni<Caller> identify(Attempt attempt, Optional<String> token) {
    AccessMode mode = authenticator.mode();
    if (attempt.port() == Attempt.Port.CALLBACK) {
      Optional<Caller> worker = token.flatMap(callbacks::find);
      if (worker.isPresent()) {
        return Uni.createFrom().item(worker.get());
      }
      if (mode == AccessMode.REQUIRED && token.isPresent()) {
        throw AccessDeniedException.invalidToken();
      }
    }
    if (mode == AccessMode.REQUIRED) {
      return authenticator.identify(token.orElseThrow(AccessDeniedException::missingToken));
    }
    // hearth.auth.disabled opens only the Connect and admin ports. The Spark UI stays local.
    if (mode == AccessMode.OPEN || attempt.port() == Attempt.Port.SPARK_UI) {
      LoopbackGuard.requireLocal(attempt, boundHost);
    }
    LoopbackGuard.requireOwnPage(attempt);
    return Uni.createFrom().item(Caller.LOCAL);
  }

  /** Audits and counts the refusal, and returns it. */
  AccessDeniedException recorded(Attempt attempt, AccessDeniedException denied) {
    Denial denial = denied.denial();
    if (denial.isFailedLogin()) {
      failedLogins(attempt.port(), denial).increment();
    }
    String result = "refused: " + denial.label();
    audit.record(denied.who(), attempt.action(), attempt.route(), result, denied.reason());
    return denied;
  }

  private <T> Uni<T> recording(Attempt attempt, Uni<T> decision) {
    return decision
        .onFailure(AccessDeniedException.class)
        .transform(denied -> recorded(attempt, denied));
  }

  private Counter failedLogins(Attempt.Port port, Denial denial) {
    return Counter.builder("hearth.logins.failed")
        .description("Calls whose token was missing or not accepted")
        .tags("port", port.label(), "reason", denial.label())
        .register(meters);
  }
}
