package dev.hearth.session;

import dev.hearth.common.SessionId;

/**
 * Fired before {@link SessionOpening}, and under no lock that other sessions need. So an observer
 * may take its time before it throws {@link SessionRefused}.
 */
public record SessionRequested(SessionId session) {}
