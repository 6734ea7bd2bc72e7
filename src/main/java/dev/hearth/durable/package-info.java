/** Keeps each session on disk, and brings it back after a restart. */
package dev.hearth.durable;
