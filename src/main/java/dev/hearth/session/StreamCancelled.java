package dev.hearth.session;

import dev.hearth.common.SessionId;

/** Fired before a stream of this session is cancelled, so that a kept one can end for good. */
public record StreamCancelled(SessionId session, String reason) {}
