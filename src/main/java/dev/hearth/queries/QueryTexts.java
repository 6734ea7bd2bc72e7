package dev.hearth.queries;

import dev.hearth.secrecy.Mask;
import dev.hearth.secrecy.setup.SessionSecrets;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A query's text, plan and error, each truncated. Secrets are masked when a text is stored, and
 * again when it is read, in case the session has set new ones since.
 */
final class QueryTexts {
  private static final int TEXT_LENGTH = 2_000;
  private static final int PLAN_LENGTH = 16_000;

  /** Spark's listeners hear of a plan a little after its query has ended. */
  private static final Duration LAST_EVENTS = Duration.ofSeconds(2);

  private @Nullable SessionSecrets secrets;
  private String text = "";
  private String plan = "";
  private boolean planDropped;
  private @Nullable ShortError error;

  QueryTexts(SessionSecrets secrets) {
    this.secrets = secrets;
  }

  synchronized void setText(String raw) {
    text = mask().apply(raw, TEXT_LENGTH);
  }

  synchronized void setPlan(String raw) {
    if (secrets != null) {
      plan = mask().apply(raw.strip(), PLAN_LENGTH);
    }
  }

  synchronized void setError(String raw) {
    error = ShortError.of(raw, mask());
  }

  synchronized String text() {
    return mask().apply(text);
  }

  synchronized String plan() {
    return mask().apply(plan);
  }

  synchronized @Nullable String error(boolean withOutput) {
    return error == null ? null : error.masked(mask()).text(withOutput);
  }

  synchronized int planLength() {
    return plan.length();
  }

  synchronized void dropPlan() {
    planDropped |= !plan.isEmpty();
    plan = "";
  }

  synchronized boolean hasLostPlan() {
    return planDropped && plan.isEmpty();
  }

  /** Once the session has closed, masks the texts one last time and releases its secrets. */
  synchronized void sealIfDue() {
    if (secrets != null && secrets.closedBefore(LAST_EVENTS)) {
      text = text();
      plan = plan();
      error = error == null ? null : error.masked(mask());
      secrets = null;
    }
  }

  private Mask mask() {
    return secrets == null ? Mask.NONE : secrets.mask();
  }
}
