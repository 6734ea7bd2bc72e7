package dev.hearth.queries;

import dev.hearth.secrecy.Mask;
import java.util.List;

/**
 * The names that a client gives its work, and finds it by later.
 *
 * @param appName the session's {@code spark.app.name} when the query began
 * @param tags the request's, from {@code spark.addTag}. Spark allows no comma in one
 */
public record QueryLabels(String appName, List<String> tags) {
  static final QueryLabels NONE = new QueryLabels("", List.of());

  private static final int LENGTH = 256;
  private static final int MAX_TAGS = 32;

  public QueryLabels {
    tags = tags.stream().distinct().sorted().limit(MAX_TAGS).toList();
  }

  /** Also cuts each name to its greatest length. */
  QueryLabels masked(Mask mask) {
    return new QueryLabels(
        mask.apply(appName, LENGTH), tags.stream().map(tag -> mask.apply(tag, LENGTH)).toList());
  }
}
