package dev.hearth.quotas;

import com.google.common.base.CaseFormat;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SafeText;
import java.util.stream.Stream;

/** What an operator can bound for each user. */
public enum Quota {
  /** How long a query may run before it is cancelled. Streams are exempt. */
  MAX_QUERY_SECONDS(1, Integer.MAX_VALUE, "The query ran too long", "Give it less to do"),
  /** How many task slots a user's tasks may hold at once. Further tasks wait. */
  MAX_SLOTS_PER_USER(1, Integer.MAX_VALUE, "The work needs too many slots", "Use fewer at once"),
  /** How many sessions a user may have open. */
  MAX_SESSIONS_PER_USER(
      0, Integer.MAX_VALUE, "The user may open no further session", "Stop one that is open"),
  /** How many streaming queries a user may run. */
  MAX_STREAMS_PER_USER(
      0, Integer.MAX_VALUE, "The user may start no further stream", "Stop one that is running"),
  /** How many bytes a session may upload in all. */
  MAX_UPLOAD_BYTES_PER_SESSION(
      0, Long.MAX_VALUE, "The upload does not fit", "Upload less, or read it from shared storage");

  private final long minimum;
  private final long maximum;
  private final String cause;
  private final String remedy;

  Quota(long minimum, long maximum, String cause, String remedy) {
    this.minimum = minimum;
    this.maximum = maximum;
    this.cause = cause;
    this.remedy = remedy;
  }

  /** The spelling in the admin API, in errors and in metrics, such as {@code maxQuerySeconds}. */
  public String jsonName() {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
  }

  /**
   * The lowest value allowed. It is 1 where zero would stop every query, since an operator could
   * mistake zero for "no limit".
   */
  public long minimum() {
    return minimum;
  }

  public long maximum() {
    return maximum;
  }

  static Quota named(String jsonName) {
    for (Quota quota : values()) {
      if (quota.jsonName().equals(jsonName)) {
        return quota;
      }
    }
    throw new InvalidFieldException(
        SafeText.name(jsonName),
        "is not one of the quotas " + Stream.of(values()).map(Quota::jsonName).toList());
  }

  void check(long value) {
    if (value < minimum || value > maximum) {
      throw new InvalidFieldException(
          jsonName(), "must be from %s to %s".formatted(minimum, maximum));
    }
  }

  String explain(String value) {
    return "%s: the quota %s is %s. %s, or ask the operator to raise the quota."
        .formatted(cause, jsonName(), value, remedy);
  }
}
