package dev.hearth.access.guards;

/**
 * A folder that a confined user's work may touch. With neither right it can still be listed and
 * scanned, which is how a view reads for one who may not read its table.
 */
public record Reached(String folder, boolean reads, boolean writes) {}
