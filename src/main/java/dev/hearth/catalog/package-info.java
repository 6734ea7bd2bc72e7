/** The default catalog, and who creates, writes and drops tables. */
package dev.hearth.catalog;
