package dev.hearth.python.setup;

import dev.hearth.session.Session;

/**
 * Fired when a session may have a new lock or hold other environments, so that it is stored again.
 * Observers run under locks, and must not wait.
 */
public record LocksChanged(Session session) {}
