package dev.hearth.rights;

/** Fired after a change that may have given or taken somebody's rights, outside any lock. */
public record RightsChanged() {}
