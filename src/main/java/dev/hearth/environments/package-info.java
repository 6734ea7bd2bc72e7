/** The driver's side of a session's own Python: the settings, and who asks for what. */
package dev.hearth.environments;
