/** The sessions' records on disk. It knows nothing of Spark. */
package dev.hearth.durable.store;
