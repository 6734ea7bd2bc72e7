package dev.hearth.session.snapshot;

import org.jspecify.annotations.Nullable;

/** One session's. While nothing changes, requests share a snapshot, so executors fetch it once. */
public final class LatestSnapshot {
  private @Nullable Snapshot latest;

  public synchronized Snapshot unlessChanged(Snapshot fresh) {
    if (latest == null || !latest.saysTheSameAs(fresh)) {
      latest = fresh;
    }
    return latest;
  }
}
