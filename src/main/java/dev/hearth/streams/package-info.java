/**
 * Kept streams, which belong to a user and run with no client. Each is a stored copy of the session
 * that started it, and that request. {@link dev.hearth.streams.Deployments} makes one, and {@link
 * dev.hearth.streams.StreamKeeper} runs it again and again.
 */
package dev.hearth.streams;
