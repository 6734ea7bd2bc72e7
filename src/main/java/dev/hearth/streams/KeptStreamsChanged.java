package dev.hearth.streams;

/** Fired after a kept stream was added, replaced or ended. */
public record KeptStreamsChanged() {}
