/** What Hearth adds to Connect's queries and streams: the check at use, the drain, and errors. */
package dev.hearth.connect;
