/** A session's environment variables, their limits, and their validation. */
package dev.hearth.variables;
