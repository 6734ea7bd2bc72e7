package dev.hearth.python.setup;

import dev.hearth.session.Session;

/**
 * Fired, outside any request, when a session gets a new lock, so that the session is stored again.
 */
public record LockKept(Session session) {}
