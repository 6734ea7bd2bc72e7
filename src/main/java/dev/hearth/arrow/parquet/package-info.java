/** Faster ways through the pages of a Parquet file, for Spark's own vectorized reader. */
package dev.hearth.arrow.parquet;
