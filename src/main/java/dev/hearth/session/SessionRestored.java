package dev.hearth.session;

import java.util.function.ToLongFunction;

/**
 * Fired when a stored session has its state back, before its first request.
 *
 * @param storedBytes gives the size of the stored entries of one kind, by reading them
 */
public record SessionRestored(Session session, ToLongFunction<String> storedBytes) {}
