package dev.hearth.admin.sessions;

import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.CallerRights;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SafeText;
import dev.hearth.common.SessionId;
import dev.hearth.errors.CallStatus;
import dev.hearth.session.SessionDirectory;
import dev.hearth.session.SessionState;
import dev.hearth.session.StreamCancelled;
import dev.hearth.variables.CurrentLimits;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The calls on sessions, for REST and gRPC alike. Each change goes to the audit log. */
@Singleton
public class SessionAdministration {
  private final SessionDirectory directory;
  private final SessionSearch search;
  private final EnvironmentViews views;
  private final CurrentLimits limits;
  private final AdminAudit audit;
  private final CallerRights rights;
  private final Event<StreamCancelled> cancels;

  SessionAdministration(
      SessionDirectory directory,
      SessionSearch search,
      EnvironmentViews views,
      CurrentLimits limits,
      AdminAudit audit,
      CallerRights rights,
      Event<StreamCancelled> cancels) {
    this.cancels = cancels;
    this.directory = directory;
    this.search = search;
    this.views = views;
    this.limits = limits;
    this.audit = audit;
    this.rights = rights;
  }

  /** The session that a request names. The user is required, and may be empty. */
  public static SessionId session(@Nullable String user, String sessionId) {
    if (user == null) {
      throw new InvalidFieldException("user", "is required. An empty one names the empty user id");
    }
    if (sessionId.isEmpty()) {
      throw new InvalidFieldException("sessionId", "is required");
    }
    return new SessionId(user, sessionId);
  }

  public SessionPage listSessions(SessionQuery query) {
    return search.page(query, limits.get(), rights::sees);
  }

  public void closeSession(SessionId id) {
    if (id.isOfKeptStream() && directory.read(id).isPresent()) {
      throw new AdminException(
          CallStatus.IN_USE, "sessionId", "belongs to a kept stream. End that stream instead");
    }
    if (!directory.close(id)) {
      throw notFound(id);
    }
    audit.record("CloseSession", id.toString(), "closed");
  }

  /** Returns the ids of the operations that were cancelled. */
  public List<String> interruptSession(SessionId id) {
    List<String> cancelled = directory.interrupt(id).orElseThrow(() -> notFound(id));
    // Between two runs of a kept stream there is nothing to interrupt.
    cancels.fire(new StreamCancelled(id, "An operator has interrupted its session."));
    audit.record("InterruptSession", id.toString(), "cancelled " + cancelled.size());
    return cancelled;
  }

  public EnvironmentView getEnvironment(SessionId id) {
    return views.view(read(id), limits.get());
  }

  /** Clears the named variable, which need not be set, or all if the name is null. */
  public void clearEnvironment(SessionId id, @Nullable String name) {
    Set<String> removed =
        directory
            .clear(id, held -> name == null || name.equals(held))
            .orElseThrow(() -> notFound(id));
    String what = name == null ? "all variables" : "variable '" + SafeText.name(name) + "'";
    audit.record("ClearEnvironment", what + " in " + id, "cleared " + removed.size());
  }

  /** Answers "not found" also for a session that the caller may not see. */
  public SessionState read(SessionId id) {
    return Optional.of(id)
        .filter(named -> rights.sees(named.userId()))
        .flatMap(directory::read)
        .orElseThrow(() -> notFound(id));
  }

  private static AdminException notFound(SessionId id) {
    return new AdminException(
        CallStatus.NOT_FOUND,
        "sessionId",
        "names no live session of the user '" + SafeText.name(id.userId()) + "'");
  }
}
