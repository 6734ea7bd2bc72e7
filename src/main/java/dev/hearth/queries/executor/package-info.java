/** The part of {@code hearth.system.queries} that runs in a task. */
package dev.hearth.queries.executor;
