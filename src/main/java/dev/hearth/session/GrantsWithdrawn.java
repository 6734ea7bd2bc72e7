package dev.hearth.session;

import dev.hearth.common.SessionId;
import java.util.Set;

/**
 * Fired when a session's workers may hold a secret's value or a folder that it no longer has.
 *
 * @param marks as in {@code WorkerSpec.revocable}. Never show them
 */
public record GrantsWithdrawn(SessionId session, Set<String> marks) {}
