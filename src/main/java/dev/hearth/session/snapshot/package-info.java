/**
 * The snapshot of a session's worker settings that each request takes. Tasks look it up by id, on
 * executors too.
 */
package dev.hearth.session.snapshot;
