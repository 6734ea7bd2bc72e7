package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import dev.hearth.secrecy.Mask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Masks secrets in one output stream: the process's own variables, and every value that its session
 * has had.
 */
final class ProcessMask implements Supplier<Mask> {
  private final Supplier<Mask> own;
  private final Supplier<Mask> ofSession;
  private @Nullable Mask lastOfSession;
  private Mask both = Mask.NONE;

  ProcessMask(OutputSource source, OutputListener listener) {
    SessionId session = source.session();
    // Built lazily, because most workers print nothing.
    this.own = () -> Mask.of(Mask.secretsIn(source.environment(), listener::isVisible));
    this.ofSession = session == null ? () -> Mask.NONE : listener.maskOf(session);
  }

  @Override
  public Mask get() {
    Mask now = ofSession.get();
    if (!now.equals(lastOfSession)) {
      lastOfSession = now;
      both = own.get().and(now);
    }
    return both;
  }
}
