/** Checks of what users can write into their own files. They run on executors too. */
package dev.hearth.access.guards;
