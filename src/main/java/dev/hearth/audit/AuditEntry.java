package dev.hearth.audit;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * One line of the audit log. Its fields are of bounded length, whatever a caller sent.
 *
 * @param reason what lies behind the result, if more is known
 * @param count how many refusals the line sums up, or null if it is one event
 */
record AuditEntry(
    Instant time,
    @Nullable String who,
    String action,
    String target,
    String result,
    @Nullable String reason,
    @Nullable Long count) {
  private static final int FORMAT_VERSION = 1;
  private static final int MAX_FIELD_LENGTH = 1024;
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  AuditEntry {
    who = who == null ? null : cut(who);
    action = cut(action);
    target = cut(target);
    result = cut(result);
    reason = reason == null ? null : cut(reason);
  }

  /** A substring test is enough: inside any other field, JSON would have escaped these quotes. */
  static boolean isChange(String line) {
    return !line.contains("\"result\":\"" + AuditLog.REFUSED);
  }

  /** ASCII on one line. */
  String toJson() {
    ObjectNode line =
        JSON.createObjectNode()
            .put("version", FORMAT_VERSION)
            .put("time", time.truncatedTo(ChronoUnit.MILLIS).toString())
            .put("who", who)
            .put("action", action)
            .put("target", target)
            .put("result", result);
    if (reason != null) {
      line.put("reason", reason);
    }
    try {
      return JSON.writeValueAsString(count == null ? line : line.put("count", count));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String cut(String text) {
    return text.length() <= MAX_FIELD_LENGTH ? text : text.substring(0, MAX_FIELD_LENGTH) + "...";
  }
}
