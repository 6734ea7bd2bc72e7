/** Hive's metastore, embedded on Derby in the data folder. */
package dev.hearth.catalog.metastore;
