/**
 * Forks workers from processes that have already imported the libraries, wherever a function cannot
 * tell the difference.
 */
package dev.hearth.workers.fork;
