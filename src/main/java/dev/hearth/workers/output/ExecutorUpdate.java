package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import dev.hearth.common.Wait;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * A remote executor's message to the driver: the lines printed since its last one, and what its
 * tasks are waiting for.
 */
public record ExecutorUpdate(Map<SessionId, OutputPage> output, List<Wait.Notice> waits)
    implements Serializable {}
