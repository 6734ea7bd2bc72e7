/**
 * What the pool needs to enforce its caps: permits for busy workers, and measurements of memory.
 */
package dev.hearth.workers.caps;
