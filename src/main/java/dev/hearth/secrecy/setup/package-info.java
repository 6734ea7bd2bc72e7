/** Keeps secrets out of what Spark shows: errors, confs, the log, the UI and the event log. */
package dev.hearth.secrecy.setup;
