package dev.hearth.observability;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.LineStream;
import dev.hearth.engine.EngineStarted;
import io.quarkus.runtime.ShutdownEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.PrintStream;
import org.slf4j.LoggerFactory;

/**
 * With JSON logs, turns System.out and System.err (the ready message, Spark's console sink) into
 * log records. It begins only after the start, so that a failed start still prints one plain line.
 */
@Singleton
public class PrintedText {
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final boolean json;

  PrintedText(LogConfig config) {
    this.json = config.json();
  }

  void capture(@Observes EngineStarted event) {
    if (json) {
      System.setOut(logged("dev.hearth.stdout"));
      System.setErr(logged("dev.hearth.stderr"));
    }
  }

  void release(@Observes ShutdownEvent event) {
    if (json) {
      System.setOut(out);
      System.setErr(err);
    }
  }

  private static PrintStream logged(String category) {
    return new PrintStream(new LineStream(LoggerFactory.getLogger(category)::info), true, UTF_8);
  }
}
