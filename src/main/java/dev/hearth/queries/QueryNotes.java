package dev.hearth.queries;

import dev.hearth.secrecy.setup.SessionSecrets;
import dev.hearth.workers.output.OutputLine;
import dev.hearth.workers.output.Tail;
import org.jspecify.annotations.Nullable;

/**
 * Collects a query's texts, each truncated. Secrets are masked before a text is cut, and again when
 * it is read, in case the session has set new ones since.
 */
final class QueryNotes {
  private static final int TEXT_LENGTH = 2_000;
  private static final int PLAN_LENGTH = 16_000;

  private final SessionSecrets secrets;
  private final Tail output = new Tail();
  private QueryLabels labels = QueryLabels.NONE;
  private String text = "";
  private String plan = "";
  private @Nullable ShortError error;

  QueryNotes(SessionSecrets secrets) {
    this.secrets = secrets;
  }

  synchronized void setLabels(QueryLabels raw) {
    labels = raw.masked(secrets.mask());
  }

  synchronized void setText(String raw) {
    text = secrets.mask().apply(raw, TEXT_LENGTH);
  }

  synchronized void setPlan(String raw) {
    plan = secrets.mask().apply(raw.strip(), PLAN_LENGTH);
  }

  synchronized void setError(String raw) {
    error = ShortError.of(raw, secrets.mask());
  }

  synchronized void print(OutputLine line) {
    output.add(secrets.mask().apply(line.text()), line.lineId());
  }

  synchronized boolean hasPlan() {
    return !plan.isEmpty();
  }

  synchronized QueryTexts read() {
    return new QueryTexts(labels, text, plan, error, output.text()).masked(secrets.mask());
  }
}
