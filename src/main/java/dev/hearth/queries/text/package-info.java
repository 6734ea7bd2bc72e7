/** Describes a request in a line that people can read. */
package dev.hearth.queries.text;
