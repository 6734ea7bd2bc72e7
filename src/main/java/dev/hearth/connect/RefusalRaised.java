package dev.hearth.connect;

import dev.hearth.environment.Refusal;
import dev.hearth.environment.SessionId;

/** Fired when a write or a query is refused because of the session's environment. */
public record RefusalRaised(SessionId session, Refusal refusal) {}
