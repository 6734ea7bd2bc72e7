package dev.hearth.streams;

import dev.hearth.common.SafeText;
import dev.hearth.common.SessionId;
import dev.hearth.connect.RunningStream;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.jspecify.annotations.Nullable;

/** The state of one kept stream. Other threads leave their wishes here, and its keeper acts. */
final class KeptStream {
  private final SessionId session;
  private final Instant known = Instant.now();
  private KeptDefinition definition;

  /** From the opening of its session until that is closed again. */
  private boolean busy;

  private @Nullable RunningStream run;
  private int attempts;
  private @Nullable String error;
  private @Nullable Instant lastProgress;
  private List<StreamingQueryProgress> lastReports = List.of();
  private Set<String> secrets = Set.of();
  private final Set<String> changedSecrets = new HashSet<>();
  private @Nullable String heldFor;
  private boolean ended;
  private @Nullable String endedFor;

  KeptStream(SessionId session, KeptDefinition definition) {
    this.session = session;
    this.definition = definition;
  }

  /** Clients get its id as their query's run id, which so stays the same through all runs. */
  SessionId session() {
    return session;
  }

  synchronized KeptDefinition definition() {
    return definition;
  }

  synchronized void define(KeptDefinition fuller) {
    definition = fuller;
  }

  boolean isNamed(String user, String name) {
    return session.userId().equals(user) && definition().name().equals(name);
  }

  /** Whether its first start has succeeded and is stored. Only then is it listed. */
  boolean isDeployed() {
    return !definition().queryId().isEmpty();
  }

  /** Claims the next attempt, unless the stream is held or has ended. */
  synchronized boolean beginAttempt() {
    if (isWanted()) {
      busy = true;
      attempts++;
      changedSecrets.clear();
    }
    return busy;
  }

  synchronized void attach(RunningStream started) {
    run = started;
  }

  synchronized void endAttempt() {
    lastReports = reports();
    run = null;
    busy = false;
  }

  synchronized boolean isBusy() {
    return busy;
  }

  /** The run of the current attempt, which may have ended. */
  synchronized Optional<RunningStream> run() {
    return Optional.ofNullable(run);
  }

  synchronized void noteProgress(Instant time) {
    lastProgress = time;
    error = null;
  }

  synchronized void noteFailure(String shown) {
    error = shown;
  }

  /** Those of the current run, or else of the last one that had any. */
  synchronized List<StreamingQueryProgress> reports() {
    List<StreamingQueryProgress> current =
        run == null ? List.of() : List.of(run.execution().recentProgress());
    return current.isEmpty() ? lastReports : current;
  }

  synchronized void noteSecretsUsed(Collection<String> names) {
    secrets = Set.copyOf(names);
  }

  /** Any secret is noted, because an attempt may not have said yet which ones it uses. */
  synchronized void noteSecretChanged(String name) {
    changedSecrets.add(name);
  }

  synchronized boolean hasStaleSecret() {
    return !Collections.disjoint(secrets, changedSecrets);
  }

  /** Has the run end with its batch, and no other begin. */
  synchronized void hold(String reason) {
    heldFor = reason;
  }

  synchronized void release(String reason) {
    heldFor = reason.equals(heldFor) ? null : heldFor;
  }

  synchronized Optional<String> heldFor() {
    return Optional.ofNullable(heldFor);
  }

  /**
   * Has the run end at once, and for good.
   *
   * @param reason for the history, or null if its user has stopped it
   */
  synchronized void end(@Nullable String reason) {
    endedFor = ended ? endedFor : reason;
    ended = true;
  }

  synchronized boolean isEnded() {
    return ended;
  }

  synchronized @Nullable String endedFor() {
    return endedFor;
  }

  synchronized boolean isWanted() {
    return !ended && heldFor == null;
  }

  /** Whether it has ended for good, and nothing of it still runs. */
  synchronized boolean isOver() {
    return ended && !busy;
  }

  synchronized KeptStreamView view() {
    boolean running = run != null && !run.hasEnded() && error == null;
    int restarts = Math.max(0, attempts - 1);
    return new KeptStreamView(
        session.userId(), definition.name(), running, known, lastProgress, restarts, error);
  }

  @Override
  public String toString() {
    return "kept stream '%s' of user '%s'"
        .formatted(SafeText.escape(definition().name()), SafeText.escape(session.userId()));
  }
}
