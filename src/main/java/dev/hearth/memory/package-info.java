/**
 * Keeps one user's need of memory from hurting the others. {@code guard} stops a running query that
 * fills the heap. {@code setup} connects the guard to Spark's driver, and limits what sessions keep
 * between queries.
 */
package dev.hearth.memory;
