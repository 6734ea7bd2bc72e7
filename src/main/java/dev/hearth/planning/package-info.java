/** Fits a query's plan to the size of its input. */
package dev.hearth.planning;
