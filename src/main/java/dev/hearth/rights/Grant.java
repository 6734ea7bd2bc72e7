package dev.hearth.rights;

/** One privilege of one principal, on the securable whose {@link Holding} has it. */
public record Grant(Principal to, Privilege privilege) {}
