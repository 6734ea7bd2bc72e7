/** Helpers for plans and RDDs that the UDF operator and the cache share. */
package dev.hearth.arrow.plan;
