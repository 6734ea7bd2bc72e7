package dev.hearth.connect;

/** Fired on a stream's thread, before the request that started the stream is answered. */
public record StreamStarted(RunningStream run) {}
