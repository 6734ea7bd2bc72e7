package dev.hearth.admin.sessions;

import dev.hearth.admin.Paging;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SessionId;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The filters and the page of a session listing. Null turns a nullable filter off, and an empty
 * string the others. {@code user} and {@code variable} are nullable because the empty user id and
 * the empty name exist.
 */
public record SessionQuery(
    @Nullable String user,
    @Nullable String variable,
    String fingerprint,
    String search,
    @Nullable Boolean valid,
    @Nullable Boolean running,
    int pageSize,
    String pageToken) {

  public SessionQuery {
    // A fingerprint that was cut short must not read as "nobody holds this key".
    if (!fingerprint.isEmpty() && !Fingerprints.FORMAT.matcher(fingerprint).matches()) {
      throw new InvalidFieldException("fingerprint", "must be 16 lower-case hexadecimal digits");
    }
    pageSize = Paging.size(pageSize);
    search = search.toLowerCase(Locale.ROOT);
  }

  /** Whether a session's variables have to be read to tell if it matches. */
  boolean needsEnvironment() {
    return seeksVariable() || valid != null;
  }

  boolean matches(SessionId id, boolean isRunning) {
    return (user == null || user.equals(id.userId()))
        && (running == null || running == isRunning)
        && (isFoundIn(id.userId()) || isFoundIn(id.sessionId()));
  }

  boolean matches(Collection<Map.Entry<String, String>> variables, Fingerprints fingerprints) {
    if (!seeksVariable()) {
      return true;
    }
    return variables.stream()
        .filter(entry -> variable == null || variable.equals(entry.getKey()))
        .anyMatch(
            entry ->
                fingerprint.isEmpty() || fingerprint.equals(fingerprints.of(entry.getValue())));
  }

  boolean matchesValidity(boolean isValid) {
    return valid == null || valid == isValid;
  }

  boolean seeksVariable() {
    return variable != null || !fingerprint.isEmpty();
  }

  private boolean isFoundIn(String id) {
    return search.isEmpty() || id.toLowerCase(Locale.ROOT).contains(search);
  }
}
