package dev.hearth.workers;

import dev.hearth.common.SessionId;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.UploadsSuperseded;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells the pools to stop the processes that hold something a session no longer has: everything
 * after a close, some variables, secrets or folders, or superseded uploads.
 *
 * @param names what was removed, as in {@code WorkerSpec.revocable}
 * @param snapshots the ids of the snapshots that hold one of those and are still used by running
 *     work
 */
public record Revocation(
    SessionId session,
    boolean closed,
    Set<String> names,
    Set<String> snapshots,
    @Nullable UploadsSuperseded uploads)
    implements Serializable {
  public Revocation {
    names = Set.copyOf(names);
    snapshots = Set.copyOf(snapshots);
  }

  public static Revocation close(SessionId session) {
    return new Revocation(session, true, Set.of(), Set.of(), null);
  }

  public static Revocation of(UploadsSuperseded uploads) {
    return new Revocation(uploads.session(), false, Set.of(), Set.of(), uploads);
  }

  public static Revocation removal(SessionId session, Set<String> names, List<Snapshot> inUse) {
    Set<String> snapshots =
        inUse.stream()
            .filter(one -> !Collections.disjoint(names, one.spec().revocable()))
            .map(Snapshot::id)
            .collect(Collectors.toSet());
    return new Revocation(session, false, names, snapshots, null);
  }

  /**
   * Whether a process with this session, these revocable things and this version of the uploads
   * must stop.
   *
   * @param version null for a process that holds no uploads
   */
  public boolean covers(@Nullable SessionId owner, Set<String> held, @Nullable String version) {
    return session.equals(owner)
        && (closed
            || !Collections.disjoint(names, held)
            || (uploads != null && version != null && uploads.folders().contains(version)));
  }
}
