package dev.hearth.connect.cache;

/** Fired for each hit of a session's plan cache, and for each whole query that misses it. */
public record PlanCacheLookup(boolean hit) {}
