/**
 * The history on disk: writing it off the queries' path, keeping it in bounds, and searching it.
 */
package dev.hearth.queries.store;
