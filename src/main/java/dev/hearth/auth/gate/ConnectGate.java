package dev.hearth.auth.gate;

import com.google.common.base.Ticker;
import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Denial;
import dev.hearth.auth.Permission;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Function;

/** Admits Spark Connect calls. */
@Singleton
public class ConnectGate {
  private final Gatekeeper gatekeeper;
  private final ExpiredTokenGrace grace = new ExpiredTokenGrace(Ticker.systemTicker());

  ConnectGate(Gatekeeper gatekeeper) {
    this.gatekeeper = gatekeeper;
  }

  /**
   * Admits a call as it starts, which may block on the OIDC provider. The returned function admits
   * each of the call's messages.
   *
   * @param mayContinue whether this RPC can continue or end a running operation. If so, an expired
   *     token is judged by the message, and otherwise refused at once.
   * @throws AccessDeniedException if the call is refused; the function throws it for a message
   */
  public Function<ConnectStep, Caller> admit(Attempt attempt, boolean mayContinue) {
    Optional<String> token = attempt.bearerToken();
    try {
      Caller caller = gatekeeper.decide(attempt, token, Permission.CONNECT).await().indefinitely();
      return step -> {
        token.ifPresent(present -> grace.note(present, step, caller));
        return caller;
      };
    } catch (AccessDeniedException denied) {
      if (!mayContinue || denied.denial() != Denial.EXPIRED_TOKEN) {
        throw gatekeeper.recorded(attempt, denied);
      }
      return step ->
          grace
              .allowAfterExpiry(token.orElseThrow(), step)
              .orElseThrow(() -> gatekeeper.recorded(attempt, denied));
    }
  }
}
