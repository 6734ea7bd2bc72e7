/**
 * Stops Spark's plan cache and data cache from mixing up sessions with different Python
 * environments.
 */
package dev.hearth.connect.cache;
