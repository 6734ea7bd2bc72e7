package dev.hearth.rights;

/** Fired after a change that may have given or taken somebody's rights. */
public record RightsChanged() {}
