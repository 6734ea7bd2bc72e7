/** Hive's metastore, embedded on Derby, and the records in which Spark keeps its tables there. */
package dev.hearth.catalog.metastore;
