package dev.hearth.session;

import dev.hearth.common.SessionId;

/**
 * Fired before a new, cloned or restored session is admitted, for one session at a time. An
 * observer refuses it by throwing {@link SessionRefused} or a Spark error. An observer must be
 * quick, and must not open or close a session.
 *
 * @param restored whether it comes from before a restart. If it is refused, it stays stored
 */
public record SessionOpening(SessionId session, boolean restored) {}
