package dev.hearth.connect;

import dev.hearth.environment.SessionId;

/** Fired when a session has been closed, by its client, by an operator or by expiry. */
public record SessionClosed(SessionId session) {}
