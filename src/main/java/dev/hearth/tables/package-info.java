/** Writes that are all or nothing, and reads that see every finished one. */
package dev.hearth.tables;
