/** Every query of every session: its history, its cost, and what its workers print. */
package dev.hearth.queries;
