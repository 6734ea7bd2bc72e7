package dev.hearth.connect.directory;

import dev.hearth.environment.Environment;
import dev.hearth.environment.SessionId;
import java.time.Instant;

/** A live session at one moment. */
public record SessionState(
    SessionId id, Instant startTime, Instant lastAccessTime, Environment environment) {}
