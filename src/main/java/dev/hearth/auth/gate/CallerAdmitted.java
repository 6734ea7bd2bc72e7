package dev.hearth.auth.gate;

import dev.hearth.auth.Caller;

/** Fired before each call whose credential was accepted, on any port. */
public record CallerAdmitted(Caller caller) {}
