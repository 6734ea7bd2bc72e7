/** Resolves, installs, shares and removes the environments that sessions' workers run in. */
package dev.hearth.python.env;
