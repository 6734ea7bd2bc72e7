/** Holds a confined user's queries, commands and streams to what was granted. */
package dev.hearth.access.grants;
