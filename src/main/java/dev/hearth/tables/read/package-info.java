/** Gives each query its tables' current files, listed between commits. */
package dev.hearth.tables.read;
