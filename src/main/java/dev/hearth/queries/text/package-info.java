/** Words a request for people to read. */
package dev.hearth.queries.text;
