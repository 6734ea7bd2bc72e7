/**
 * One {@code Part} for each kind of session state, which reads it from Spark, encodes it and
 * restores it.
 */
package dev.hearth.durable.parts;
