package dev.hearth.streams;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A kept stream at one moment. The times and the count begin anew at the server's start.
 *
 * @param running false between two runs, and after a failure until a trigger has succeeded
 * @param known when it was started or loaded
 * @param error the last failure, until a trigger has succeeded
 */
public record KeptStreamView(
    String userId,
    String name,
    boolean running,
    Instant known,
    @Nullable Instant lastProgress,
    int restarts,
    @Nullable String error) {}
