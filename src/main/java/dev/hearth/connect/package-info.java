/**
 * What Hearth adds to Connect's queries and streams: checks before Python runs, draining, errors.
 */
package dev.hearth.connect;
