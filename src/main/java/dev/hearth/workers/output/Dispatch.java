package dev.hearth.workers.output;

import dev.hearth.common.SessionId;
import dev.hearth.common.Wait;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** A remote executor's news for the driver: the lines since its last, and its tasks' waits. */
public record Dispatch(Map<SessionId, OutputPage> output, List<Wait.Notice> waits)
    implements Serializable {}
