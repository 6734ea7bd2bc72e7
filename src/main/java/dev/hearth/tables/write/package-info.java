/** Runs Spark's commands that write files as commits. */
package dev.hearth.tables.write;
