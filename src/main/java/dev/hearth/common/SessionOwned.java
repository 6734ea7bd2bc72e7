package dev.hearth.common;

/**
 * Marks a class of Hearth's whose objects hold one session's data. When a session's memory is
 * measured, these count, and all other objects of Hearth's are taken to be shared.
 */
public interface SessionOwned {}
