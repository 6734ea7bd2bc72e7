package dev.hearth.rehearsal;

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
 * Has a stand-in client run small queries while no real one is at work. Spark's first query loads
 * thousands of classes, and the next few hundred run before the JVM has compiled them.
 */
@Singleton
final class Rehearsal {
  private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);

  /** By then a busy server's own queries have done the job. It also ends a query that hangs. */
  private static final Duration LATEST = Duration.ofMinutes(5);

  private static final long PAUSE_MILLIS = 200;

  private final Duration time;
  private final String python;
  private final Lulls lulls;
  private final CallbackCredentials credentials;
  private final Set<SessionKey> sessions = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Boolean> over = new CompletableFuture<>();

  Rehearsal(
      RehearsalConfig config, ServerConfig server, Lulls lulls, CallbackCredentials credentials) {
    this.time = config.time();
    this.python = server.python();
    this.lulls = lulls;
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

  /** A drain must not wait for it. */
  void cutShort(@Observes @Priority(0) EngineDraining event) {
    over.complete(true);
    closeSessions();
  }

  private void run() {
    SessionId holder = new SessionId(SessionId.INTERNAL_USER, "");
    try {
      if (awaitLull()) {
        play(credentials.issue(holder));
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
    StandIn client = new StandIn(python, token, Utils.isLocalMaster(SparkEnv.get().conf()));
    var unused = over.thenRun(client::close);
    int queries = 0;
    for (long left = time.toNanos(); left > 0 && awaitLull(); queries++) {
      long began = System.nanoTime();
      client.runQuery();
      left -= System.nanoTime() - began;
    }
    LOG.info("The rehearsal is over, after {} queries", queries);
  }

  private boolean awaitLull() throws InterruptedException {
    while (!over.isDone() && !lulls.isNow()) {
      Thread.sleep(PAUSE_MILLIS);
    }
    return !over.isDone();
  }

  private synchronized void closeSessions() {
    sessions.forEach(key -> SparkConnectService$.MODULE$.sessionManager().closeSession(key, false));
    sessions.clear();
  }
}
