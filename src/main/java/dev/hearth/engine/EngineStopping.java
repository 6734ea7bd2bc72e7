package dev.hearth.engine;

/** Fired after the drain, just before Spark stops. */
public record EngineStopping() {}
