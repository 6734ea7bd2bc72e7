package dev.hearth.access;

import dev.hearth.session.Session;

/** Fired for a stored conf that a session does not get back, because it is now confined. */
public record ConfDropped(Session session, String key) {}
