package dev.hearth.cli;

import dev.hearth.engine.Engine;
import dev.hearth.engine.ServerConfig;
import dev.hearth.python.setup.WorkerPython;
import dev.hearth.spark.hooks.LoadAhead;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The main thread once both ports are open. It prints the URLs, and waits for a signal. */
final class Server implements QuarkusApplication {
  private static final int STOP_SECONDS = 15;

  private final ServerConfig config;
  private final PublicUrls urls;
  private final WorkerPython python;
  private final Engine engine;

  Server(ServerConfig config, PublicUrls urls, WorkerPython python, Engine engine) {
    this.config = config;
    this.urls = urls;
    this.python = python;
    this.engine = engine;
  }

  @Override
  public int run(String... arguments) throws ReflectiveOperationException {
    // A shutdown hook would be too late for the drain: Spark's own hooks stop the SparkContext as
    // soon as the JVM begins to exit.
    for (String signal : List.of("TERM", "INT")) {
      onSignal(signal, this::shutDown);
    }
    System.out.printf(
        "Hearth is ready.%n  Connect  %s%n  Admin    %s%n  Python   %s%n",
        urls.connect(), urls.admin(), python.version());
    LoadAhead.remember();
    Quarkus.waitForExit();
    return 0;
  }

  private void shutDown() {
    try {
      engine.drain(config.shutdownGrace());
      CompletableFuture.delayedExecutor(STOP_SECONDS, TimeUnit.SECONDS, Runnable::run)
          .execute(Server::giveUp);
      engine.stop();
    } finally {
      Quarkus.asyncExit(0);
    }
  }

  private static void giveUp() {
    System.err.println("hearth: Spark did not stop within " + STOP_SECONDS + " s. Halting.");
    Runtime.getRuntime().halt(1);
  }

  /** By reflection, because javac's warning about sun.misc.Signal cannot be suppressed. */
  private static void onSignal(String name, Runnable action) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    InvocationHandler run =
        (proxy, method, arguments) -> {
          Thread.currentThread().setContextClassLoader(Server.class.getClassLoader());
          action.run();
          return null;
        };
    signal
        .getMethod("handle", signal, handler)
        .invoke(
            null,
            signal.getConstructor(String.class).newInstance(name),
            Proxy.newProxyInstance(Server.class.getClassLoader(), new Class<?>[] {handler}, run));
  }
}
