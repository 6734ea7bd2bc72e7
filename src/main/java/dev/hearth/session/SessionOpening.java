package dev.hearth.session;

import dev.hearth.common.SessionId;

/**
 * Fired before a new, cloned or restored session is admitted, for one at a time. An observer
 * refuses it by throwing {@link SessionRefused} or a Spark error. It must be quick, and must not
 * open or close one.
 *
 * @param restored whether an earlier server has admitted it. A refusal then leaves it stored
 */
public record SessionOpening(SessionId session, boolean restored) {}
