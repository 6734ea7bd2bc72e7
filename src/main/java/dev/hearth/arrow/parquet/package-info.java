/**
 * Faster ways through the pages of a Parquet file, for Spark's own vectorized reader. Without them,
 * the benchmark's queries over Parquet take 10% to 25% longer.
 */
package dev.hearth.arrow.parquet;
