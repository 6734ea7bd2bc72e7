package dev.hearth.workers;

import dev.hearth.common.SessionId;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One live worker.
 *
 * @param session null for work that belongs to the server itself
 * @param memoryBytes resident memory, including the pages that it shares with its fork server
 * @param busyTime the total since the worker started
 */
public record WorkerReport(
    @Nullable SessionId session, long pid, WorkerState state, long memoryBytes, Duration busyTime)
    implements Serializable {}
