package dev.hearth.streams;

import com.google.common.util.concurrent.Striped;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.common.SessionId;
import dev.hearth.common.Threads;
import dev.hearth.connect.RunningStream;
import dev.hearth.durable.KeptRecords;
import dev.hearth.durable.parts.StoredJson;
import dev.hearth.scheduling.StreamQuota;
import dev.hearth.session.Session;
import dev.hearth.streams.KeptDefinition.Trust;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a client's stream a kept one. An older one of the same name runs until the new one has been
 * planned, and stays stored until that has read its checkpoint. So a start that fails, or a crash,
 * leaves the older one in place.
 */
@Singleton
final class Deployments {
  private static final Logger LOG = LoggerFactory.getLogger(Deployments.class);
  private static final String REPLACED =
      "It was stopped at the end of a batch, to be replaced by a new stream of the same name.";

  private final KeptStreams streams;
  private final KeptRecords records;
  private final KeptRuns runs;
  private final StreamKeeper keeper;
  private final StreamQuota quota;
  private final Access access;

  /** A lock for each user and name. */
  private final Striped<Lock> turns = Striped.lazyWeakLock(1 << 30);

  Deployments(
      KeptStreams streams,
      KeptRecords records,
      KeptRuns runs,
      StreamKeeper keeper,
      StreamQuota quota,
      Access access) {
    this.streams = streams;
    this.records = records;
    this.runs = runs;
    this.keeper = keeper;
    this.quota = quota;
    this.access = access;
  }

  /** Returns once the stream runs and is stored. Runs on the thread of the client's request. */
  KeptStream deploy(Session client, ExecutePlanRequest request) throws Exception {
    if (!records.isOn()) {
      throw StartRequest.invalid(
          "This server keeps no streams, because hearth.sessions.durable is false.");
    }
    String user = client.id().userId();
    String name =
        StartRequest.check(
            request.getPlan().getCommand().getWriteStreamOperationStart(),
            client.holder().session().sessionState().conf());
    KeptStream fresh =
        new KeptStream(
            SessionId.forKeptStream(user),
            new KeptDefinition(
                name,
                trustOf(client),
                access.holderOfToken().orElse(""),
                client.id().sessionId(),
                "",
                ""));
    Lock turn = turns.get(List.of(user, name));
    turn.lockInterruptibly();
    Optional<KeptStream> older = streams.named(user, name);
    try {
      if (older.isPresent()) {
        streams.add(fresh);
      } else {
        var unused = quota.admit(user, () -> streams.countOf(user), () -> streams.add(fresh));
      }
      start(fresh, older, client, request);
    } finally {
      older.ifPresent(stream -> stream.release(REPLACED));
      turn.unlock();
    }
    return fresh;
  }

  private void start(
      KeptStream fresh, Optional<KeptStream> older, Session client, ExecutePlanRequest request)
      throws Exception {
    SessionId id = fresh.session();
    try {
      var unused = fresh.beginAttempt();
      records.copy(client, id, StartRequest.ENTRY, StartRequest.forSession(request, id)::writeTo);
      RunningStream run = runs.start(new Launch(fresh, () -> older.ifPresent(Deployments::pause)));
      Waits.until(() -> run.isInitialized() || run.hasEnded());
      if (!run.isInitialized() && run.failure().isPresent()) {
        throw run.failure().get();
      }
      KeptDefinition whole = fresh.definition().withQueryId(run.execution().id().toString());
      List<SessionId> replaced = older.map(KeptStream::session).stream().toList();
      records.put(id, KeptDefinition.ENTRY, out -> StoredJson.write(whole, out), replaced);
      fresh.define(whole);
    } catch (Throwable e) {
      discard(fresh, "Its start was not completed.");
      // A cancelled request's thread is interrupted again and again, which would cut this short.
      Uninterruptibles.joinUninterruptibly(
          Threads.start("hearth-kept-discard", () -> runs.finish(fresh)));
      throw e;
    }
    older.ifPresent(stream -> discard(stream, REPLACED));
    keeper.keep(fresh, Duration.ZERO);
    streams.announce();
  }

  private static void pause(KeptStream older) {
    older.hold(REPLACED);
    Waits.until(() -> !older.isBusy());
  }

  /** What is left on disk if this fails has no definition, and goes at the server's next start. */
  private void discard(KeptStream stream, String reason) {
    streams.forget(stream, reason);
    try {
      records.remove(stream.session());
    } catch (RuntimeException e) {
      LOG.debug("Could not remove the record of the {}", stream, e);
    }
  }

  private Trust trustOf(Session client) {
    if (ConfinedUser.of(client.holder().session()).isPresent()) {
      return Trust.CONFINED;
    }
    return access.isInForce() ? Trust.TRUSTED : Trust.OPEN_SERVER;
  }
}
