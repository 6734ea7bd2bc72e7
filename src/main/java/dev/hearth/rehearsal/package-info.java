/** Runs queries of the server's own after the start, so that a user's first ones are fast. */
package dev.hearth.rehearsal;
