/**
 * Starts, drains and stops Spark. Features join in as customizers and event observers, so this
 * package depends on none of them.
 */
package dev.hearth.engine;
