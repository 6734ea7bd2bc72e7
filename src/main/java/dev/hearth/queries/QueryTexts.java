package dev.hearth.queries;

import dev.hearth.secrecy.Mask;
import dev.hearth.secrecy.setup.SessionSecrets;
import dev.hearth.workers.output.FunctionErrors;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A query's text, plan and error, each truncated. Secrets are masked when a text is stored, and
 * again when it is read, in case the session has set new ones since.
 */
final class QueryTexts {
  private static final int TEXT_LENGTH = 2_000;
  private static final int PLAN_LENGTH = 16_000;

  /**
   * A long error keeps its start, which has the condition, and its end, which has the last lines of
   * a traceback.
   */
  private static final int ERROR_START = 1_000;

  private static final int ERROR_END = 2_993;
  private static final int ERROR_READ = 1 << 20;
  private static final Pattern JVM_FRAME = Pattern.compile("\n\t(at |\\.\\.\\. \\d)[^\n]*");

  /** Spark's listeners hear of a plan a little after its query has ended. */
  private static final Duration LAST_EVENTS = Duration.ofSeconds(2);

  private @Nullable SessionSecrets secrets;
  private String text = "";
  private String plan = "";
  private @Nullable String error;

  /**
   * The error without the worker output that it quotes, or null if it quotes none. It is kept
   * separately because truncation may remove the heading of that output.
   */
  private @Nullable String errorWithoutOutput;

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
    String bare = FunctionErrors.withoutOutput(raw);
    error = shortened(raw);
    errorWithoutOutput = bare.equals(raw) ? null : shortened(bare);
  }

  synchronized String text() {
    return mask().apply(text);
  }

  synchronized String plan() {
    return mask().apply(plan);
  }

  synchronized @Nullable String error(boolean withOutput) {
    return masked(withOutput || errorWithoutOutput == null ? error : errorWithoutOutput);
  }

  synchronized int planLength() {
    return plan.length();
  }

  synchronized void dropPlan() {
    plan = "";
  }

  /** Once the session has closed, masks the texts one last time and releases its secrets. */
  synchronized void sealIfDue() {
    if (secrets != null && secrets.closedBefore(LAST_EVENTS)) {
      text = text();
      plan = plan();
      error = masked(error);
      errorWithoutOutput = masked(errorWithoutOutput);
      secrets = null;
    }
  }

  private String shortened(String raw) {
    String whole = JVM_FRAME.matcher(mask().apply(raw, ERROR_READ)).replaceAll("").strip();
    return whole.codePointCount(0, whole.length()) <= ERROR_START + ERROR_END
        ? whole
        : whole.substring(0, whole.offsetByCodePoints(0, ERROR_START))
            + "...\n..."
            + whole.substring(whole.offsetByCodePoints(whole.length(), -ERROR_END));
  }

  private @Nullable String masked(@Nullable String kept) {
    return kept == null ? null : mask().apply(kept);
  }

  private Mask mask() {
    return secrets == null ? Mask.NONE : secrets.mask();
  }
}
