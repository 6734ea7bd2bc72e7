/**
 * Owners, groups and grants: what is stored, and what follows from it. {@code access} enforces it.
 */
package dev.hearth.rights;
