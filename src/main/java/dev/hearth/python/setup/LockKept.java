package dev.hearth.python.setup;

import dev.hearth.session.Session;

/** Fired, outside any request, when a session has been given a lock that it keeps for life. */
public record LockKept(Session session) {}
