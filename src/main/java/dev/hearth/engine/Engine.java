package dev.hearth.engine;

import com.google.common.collect.Maps;
import dev.hearth.spark.Bridge;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.inventory.Inventory;
import dev.hearth.variables.Variables;
import io.quarkus.arc.All;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.service.SparkConnectService;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** Starts, drains and stops Spark and its Connect service. */
@Singleton
public final class Engine {
  /** Where the server is in its life. It only moves forward. */
  public enum State {
    STARTING,
    READY,
    DRAINING,
    STOPPED
  }

  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  private final SparkDefaults defaults;
  private final List<SparkCustomizer> customizers;
  private final List<RunningWork> runningWork;
  private final Event<Object> events;
  private final Instance<Object> beans;
  private volatile State state = State.STARTING;
  private @Nullable SparkSession spark;

  Engine(
      SparkDefaults defaults,
      @All List<SparkCustomizer> customizers,
      @All List<RunningWork> runningWork,
      Event<Object> events,
      Instance<Object> beans) {
    this.beans = beans;
    this.runningWork = List.copyOf(runningWork);
    this.defaults = defaults;
    this.customizers = List.copyOf(customizers);
    this.events = events;
  }

  public State state() {
    return state;
  }

  /** Runs after the other startup observers, so that cheap checks fail before Spark starts. */
  synchronized void start(@Observes @Priority(9000) StartupEvent event) {
    Inventory.prepare();
    Bridge.open(type -> beans.select(type).get());
    SparkSetup setup = new SparkSetup(takeOperatorsConfs());
    defaults.applyTo(setup);
    customizers.forEach(customizer -> customizer.customize(setup));
    Hooks.install(setup.handlers());

    // Spark's threads inherit the context class loader of the thread that starts them.
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(setup.classLoader());
    try {
      spark = startSpark(setup.confs());
      SparkConnectService.start(spark.sparkContext());
      events.fire(new EngineStarted());
      state = State.READY;
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /**
   * Reads the operator's confs, which are system properties as under spark-submit. Variables are
   * removed from there, because SQL can read system properties.
   */
  private static Map<String, String> takeOperatorsConfs() {
    Map<String, String> confs =
        Maps.filterKeys(
            Maps.fromProperties(System.getProperties()), key -> key.startsWith("spark."));
    confs.keySet().stream().filter(Variables::isVariable).forEach(System::clearProperty);
    return confs;
  }

  /**
   * The SparkConf shows in the Spark UI and the event log. So the server's own variables go only
   * into SharedState's copy of it, from which new sessions take their confs.
   */
  private static SparkSession startSpark(Map<String, String> confs) {
    SparkConf conf = new SparkConf(true);
    SparkConf variables = new SparkConf(false);

    confs.forEach((key, value) -> (Variables.isVariable(key) ? variables : conf).set(key, value));
    SparkSession session = (SparkSession) SparkSession.builder().config(conf).getOrCreate();
    for (scala.Tuple2<String, String> variable : variables.getAll()) {
      session.sharedState().conf().set(variable._1(), variable._2());
    }
    return session;
  }

  /** Turns unready, and gives running work until the end of the grace period. */
  public synchronized void drain(Duration grace) {
    if (state == State.READY) {
      state = State.DRAINING;
      LOG.info("Draining for at most {} s", grace.toSeconds());
      events.fire(new EngineDraining());
      Instant deadline = Instant.now().plus(grace);
      for (RunningWork work : runningWork) {
        if (!work.finishBy(deadline)) {
          LOG.warn("The grace period is over, so {} are cancelled", work.description());
        }
      }
    }
  }

  public synchronized void stop() {
    if (spark == null || state == State.STOPPED) {
      return;
    }
    state = State.STOPPED;
    try {
      events.fire(new EngineStopping());
      if (SparkConnectService$.MODULE$.started()) {
        SparkConnectService.stop(Option.empty(), Option.empty());
      }
    } finally {
      spark.stop();
    }
  }

  void onShutdown(@Observes ShutdownEvent event) {
    stop();
  }
}
