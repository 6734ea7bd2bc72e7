package dev.hearth.engine;

/** Fired once Spark and its internal Connect service run. Observers open the public listener. */
public record EngineStarted() {}
