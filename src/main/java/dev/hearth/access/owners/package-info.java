/** Keeps owners and grants in step with the catalogs, on every server. */
package dev.hearth.access.owners;
