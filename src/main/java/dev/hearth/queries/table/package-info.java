/** The history as the table {@code hearth.system.queries}. */
package dev.hearth.queries.table;
