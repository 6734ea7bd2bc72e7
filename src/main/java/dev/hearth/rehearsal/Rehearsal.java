package dev.hearth.rehearsal;

import dev.hearth.access.Access;
import dev.hearth.access.Homes;
import dev.hearth.auth.tokens.CallbackCredentials;
import dev.hearth.common.SafeText;
import dev.hearth.common.SessionId;
import dev.hearth.common.Threads;
import dev.hearth.engine.EngineDraining;
import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.ServerConfig;
import dev.hearth.session.SessionOpened;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.connect.service.SessionKey;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.apache.spark.util.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warms the JVM up by running small queries while no client is active. Spark's first query loads
 * thousands of classes, and the next few hundred run before the JIT has compiled them.
 */
@Singleton
final class Rehearsal {
  private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);

  /**
   * The rehearsal gives up this long after its own time. By then, real queries have warmed a busy
   * server up. The limit also ends a warm-up query that hangs.
   */
  private static final Duration LATEST = Duration.ofMinutes(5);

  private static final long PAUSE_MILLIS = 200;

  private final Duration time;
  private final String python;
  private final ClientActivity activity;
  private final CallbackCredentials credentials;
  private final Access access;
  private final Homes homes;
  private final Set<SessionKey> sessions = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Boolean> over = new CompletableFuture<>();

  Rehearsal(
      RehearsalConfig config,
      ServerConfig server,
      ClientActivity activity,
      CallbackCredentials credentials,
      Access access,
      Homes homes) {
    this.access = access;
    this.homes = homes;
    this.time = config.time();
    this.python = server.python();
    this.activity = activity;
    this.credentials = credentials;
  }

  void begin(@Observes @Priority(9900) EngineStarted event) {
    if (!time.isZero()) {
      over.completeOnTimeout(true, LATEST.plus(time).toSeconds(), TimeUnit.SECONDS);
      Threads.start("hearth-rehearsal", this::run);
    }
  }

  void note(@Observes SessionOpened event) {
    if (event.session().id().isInternal()) {
      sessions.add(event.session().holder().key());
    }
  }

  /** Ends the rehearsal at shutdown, so that the grace period does not wait for its queries. */
  void cutShort(@Observes @Priority(0) EngineDraining event) {
    over.complete(true);
    closeSessions();
  }

  private void run() {
    SessionId holder = new SessionId(SessionId.INTERNAL_USER, "");
    try {
      if (awaitIdle()) {
        play(credentials.issue(holder, access.isInForce()));
      }
    } catch (IOException | InterruptedException e) {
      if (!over.isDone()) {
        LOG.info(
            "The rehearsal ended early, so the first queries may be slow: {}",
            SafeText.escape(String.valueOf(e.getMessage())));
      }
    } finally {
      over.complete(true);
      credentials.revoke(holder);
      closeSessions();
    }
  }

  private void play(String token) throws IOException, InterruptedException {
    RehearsalClient client =
        new RehearsalClient(
            python,
            token,
            homes.of(SessionId.INTERNAL_USER),
            Utils.isLocalMaster(SparkEnv.get().conf()));
    var unused = over.thenRun(client::close);
    int queries = 0;
    for (long left = time.toNanos(); left > 0 && awaitIdle(); queries++) {
      long began = System.nanoTime();
      client.runQuery();
      left -= System.nanoTime() - began;
    }
    LOG.info("The rehearsal is over, after {} queries", queries);
  }

  private boolean awaitIdle() throws InterruptedException {
    while (!over.isDone() && !activity.isIdle()) {
      Thread.sleep(PAUSE_MILLIS);
    }
    return !over.isDone();
  }

  private synchronized void closeSessions() {
    sessions.forEach(key -> SparkConnectService$.MODULE$.sessionManager().closeSession(key, false));
    sessions.clear();
  }
}
