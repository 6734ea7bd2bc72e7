/** The driver's side of a session's Python: the settings, and the builds that sessions ask for. */
package dev.hearth.python.setup;
