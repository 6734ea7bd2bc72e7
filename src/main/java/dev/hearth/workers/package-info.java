/** The requests, settings and reports that the parts of the Python worker pool share. */
package dev.hearth.workers;
