/** The read-only tables of {@code hearth.system}, which features provide as beans. */
package dev.hearth.system;
