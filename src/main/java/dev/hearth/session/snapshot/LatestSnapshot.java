package dev.hearth.session.snapshot;

import org.jspecify.annotations.Nullable;

/**
 * A session's most recent snapshot. Requests reuse it while nothing changes, so that executors
 * fetch it only once.
 */
public final class LatestSnapshot {
  private @Nullable Snapshot latest;

  public synchronized Snapshot unlessChanged(Snapshot fresh) {
    if (latest == null || !latest.saysTheSameAs(fresh)) {
      latest = fresh;
    }
    return latest;
  }

  /** The next snapshot gets a new id. Pools keep no worker for the id of one that was revoked. */
  public synchronized void forget() {
    latest = null;
  }
}
