package dev.hearth.rights;

/** A row of SHOW GRANTS. */
public record ShownGrant(
    String principal, String privilege, String objectType, String objectName) {}
