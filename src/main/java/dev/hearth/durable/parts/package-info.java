/** Each kind of a session's state: where Spark keeps it, its stored form, and the way back. */
package dev.hearth.durable.parts;
