/** How tasks write files that nobody sees before the commit. It runs on executors too. */
package dev.hearth.tables.staging;
