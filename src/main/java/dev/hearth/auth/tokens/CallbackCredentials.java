package dev.hearth.auth.tokens;

import dev.hearth.auth.Caller;
import dev.hearth.auth.Role;
import dev.hearth.common.SessionId;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The credentials with which a session's foreachBatch and listener workers call back. One is good
 * for the session's own user, on the callback port only, until the session closes, and is as
 * confined as the session.
 */
@Singleton
public class CallbackCredentials {
  private record Holder(SessionId session, Role role) {}

  private final Map<Holder, String> tokens = new ConcurrentHashMap<>();
  private final Map<String, Caller> callersByHash = new ConcurrentHashMap<>();

  /** The session's credential, which is made when it is first needed. */
  public String issue(SessionId session, boolean confined) {
    return tokens.computeIfAbsent(
        new Holder(session, confined ? Role.USER : Role.TRUSTED),
        holder -> {
          String token = Tokens.generate();
          callersByHash.put(
              Tokens.hash(token), new Caller(session.userId(), Set.of(holder.role())));
          return token;
        });
  }

  /** Ends the session's credential, if it has one. */
  public void revoke(SessionId session) {
    for (Role role : List.of(Role.USER, Role.TRUSTED)) {
      String token = tokens.remove(new Holder(session, role));
      if (token != null) {
        callersByHash.remove(Tokens.hash(token));
      }
    }
  }

  public Optional<Caller> find(String token) {
    return Optional.ofNullable(callersByHash.get(Tokens.hash(token)));
  }
}
