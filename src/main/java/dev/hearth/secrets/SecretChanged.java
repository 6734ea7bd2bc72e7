package dev.hearth.secrets;

/** Fired after a secret has been rotated or deleted, outside any lock. */
public record SecretChanged(String name) {}
