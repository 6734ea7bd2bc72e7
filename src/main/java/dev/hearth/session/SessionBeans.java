package dev.hearth.session;

import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.variables.CurrentLimits;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

/**
 * Produces beans of two classes that cannot carry CDI annotations, because executors load them too.
 */
@Singleton
final class SessionBeans {
  @Produces @Singleton final SnapshotRegistry snapshots = new SnapshotRegistry();
  @Produces @Singleton final CurrentLimits limits = new CurrentLimits();
}
