package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import dev.hearth.secrecy.Mask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The mask for one descriptor: its process's own values, and whatever its session has had. */
final class ProcessMask implements Supplier<Mask> {
  private final Supplier<Mask> own;
  private final Supplier<Mask> ofSession;
  private @Nullable Mask lastOfSession;
  private Mask both = Mask.NONE;

  ProcessMask(Printer printer, Recipient recipient) {
    SessionId session = printer.session();
    // Most workers print nothing.
    this.own = () -> Mask.of(Mask.secretsIn(printer.environment(), recipient::isVisible));
    this.ofSession = session == null ? () -> Mask.NONE : recipient.maskOf(session);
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
