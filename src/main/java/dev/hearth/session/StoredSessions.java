package dev.hearth.session;

import dev.hearth.common.SessionId;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The sessions from before the restart that have not been used since, and so exist only on disk.
 */
public interface StoredSessions {
  /**
   * A live view of their ids. A session that is being restored is both here and among the live
   * ones.
   */
  Set<SessionId> ids();

  Optional<SessionState> read(SessionId id);

  /**
   * Unsets the chosen variables and returns their names, or empty if the session is not one of
   * these.
   */
  Optional<Set<String>> clear(SessionId id, Predicate<String> chosen);

  /**
   * Removes a session's record, a live one's too, or throws.
   *
   * @param forGood whether its id is refused from now on
   * @return whether the session was one of these
   */
  boolean remove(SessionId id, boolean forGood);

  /** Makes the session live if it is one of these, or throws the error for its client. */
  void restore(SessionId id);
}
