package dev.hearth.workers.output;

import java.io.Serializable;
import java.time.Instant;

/**
 * A line of a session's output, or a piece of a long one. Its text is masked.
 *
 * @param stream "stdout" or "stderr"
 */
public record OutputLine(Instant time, String stream, String text) implements Serializable {}
