/** Reads a session's list of packages, which is written like a requirements.txt. */
package dev.hearth.python.packages;
