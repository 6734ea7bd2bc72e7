package dev.hearth.engine;

/** Fired when the server turns unready. Running work goes on, so observers must not block. */
public record EngineDraining() {}
