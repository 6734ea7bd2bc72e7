package dev.hearth.workers.output;

/**
 * One line, or one piece of a long line, as it was printed.
 *
 * @param stream "stdout" or "stderr"
 */
record PrintedLine(OutputSource source, String stream, String text) {}
