package dev.hearth.common;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An invalid field in a request or a stored file. The message never quotes a value. */
public final class InvalidFieldException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final @Nullable String field;
  private final String complaint;

  /**
   * Keeps the two parts apart, so that each protocol can spell the field in its own way.
   *
   * @param field the field at fault as JSON spells it, if there is one
   * @param complaint what follows the field's name in the message, or else the whole message
   */
  public InvalidFieldException(@Nullable String field, String complaint) {
    super(null, null, false, false);
    this.field = field;
    this.complaint = complaint;
  }

  @Override
  public String getMessage() {
    return field == null ? complaint : field + " " + complaint;
  }

  public @Nullable String field() {
    return field;
  }

  public String complaint() {
    return complaint;
  }

  /**
   * Rewords the error for the setting that matches the field, under a prefix like "hearth.limits".
   */
  public StartFailure asSettingOf(String group) {
    String key = String.valueOf(field).replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    return new StartFailure("%s.%s %s. Correct it, or remove it.".formatted(group, key, complaint));
  }
}
