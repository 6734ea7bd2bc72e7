/** The operator that runs Arrow UDFs over columns, without converting them to rows. */
package dev.hearth.arrow.udf;
