package dev.hearth.admin.server;

import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** How the server is doing. */
@Schema(name = "Status")
public record StatusView(
    @Schema(description = "starting, ready, draining or stopped.") String state,
    long heapBytes,
    @Schema(description = "What long-lived objects took after they were last collected.")
        long heapLiveBytes,
    @Schema(description = "They take more than three quarters of the heap.") boolean heapLow,
    @Schema(description = "The server's machine or container is close to killing a worker.")
        boolean machineMemoryLow) {}
