package dev.hearth.queries;

import dev.hearth.secrecy.Mask;
import org.jspecify.annotations.Nullable;

/**
 * What a query says in words, and where a secret could therefore show.
 *
 * @param plan Spark's physical plan, or nothing before planning
 * @param output the last lines that its functions printed
 */
public record QueryTexts(
    QueryLabels labels, String text, String plan, @Nullable ShortError error, String output) {

  public QueryTexts masked(Mask mask) {
    return new QueryTexts(
        labels.masked(mask),
        mask.apply(text),
        mask.apply(plan),
        error == null ? null : error.masked(mask),
        mask.apply(output));
  }

  /** For a reader who may not see printed lines, which an error quotes too. */
  public QueryTexts withoutOutput() {
    return new QueryTexts(
        labels, text, plan, error == null ? null : new ShortError(error.message(), ""), "");
  }

  public @Nullable String errorText() {
    return error == null ? null : error.text();
  }
}
