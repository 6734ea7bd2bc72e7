package dev.hearth.common;

/**
 * An object of Hearth's that holds a session's data, and counts as memory of the session that
 * refers to it. All its other objects are taken to be shared.
 */
public interface Weighed {}
