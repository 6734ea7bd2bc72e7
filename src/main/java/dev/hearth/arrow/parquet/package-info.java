/**
 * Faster ways through the pages of a Parquet file, for Spark's own vectorized reader. Without them,
 * the benchmark's queries over Parquet take 10% to 25% longer. It also reads what that reader
 * cannot: BYTE_STREAM_SPLIT, and small decimals that are stored as byte arrays.
 */
package dev.hearth.arrow.parquet;
