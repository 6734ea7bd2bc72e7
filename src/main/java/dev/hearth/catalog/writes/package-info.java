/** The audit lines of commands and streams that write or drop tables and paths. */
package dev.hearth.catalog.writes;
