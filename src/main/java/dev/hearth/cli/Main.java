package dev.hearth.cli;

import dev.hearth.common.StartFailure;
import dev.hearth.common.Threads;
import dev.hearth.connect.listener.ConnectSocket;
import dev.hearth.spark.hooks.LoadAhead;
import dev.hearth.spark.hooks.inventory.Inventory;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What bin/hearth runs. */
@QuarkusMain
public final class Main {
  private Main() {}

  public static void main(String... arguments) {
    // Spark shows this property in its UI, its event log and to SQL, and a --conf may be a secret.
    System.setProperty("sun.java.command", "hearth");
    List<String> words = Arguments.read(arguments);
    if (words.indexOf("token") == 0) {
      System.exit(new TokenCommand(System.out, System.err).run(words.subList(1, words.size())));
    }
    if (words.indexOf("tokens") == 0) {
      System.exit(new TokensCommand(System.out, System.err).run(words.subList(1, words.size())));
    }
    // A start that fails before Quarkus has configured logging prints what was logged until then.
    Logger.getLogger("").setLevel(Level.WARNING);
    try {
      Consumer<String> warnings = LoggerFactory.getLogger(Main.class)::warn;
      // System properties are where both Spark and SmallRye Config look first.
      LaunchOptions.parse(words).settings(warnings).forEach(System::setProperty);
      // SmallRye reads this file later too, but can neither warn nor fail with a one-line message.
      Map<String, String> file = WorkingFolderSettings.read(warnings);
      ConnectSocket.reserve(
          setting("hearth.host", "HEARTH_HOST", file).orElse("127.0.0.1"),
          setting("hearth.connect-port", "HEARTH_CONNECT_PORT", file).orElse("15002"),
          setting("hearth.tls.certificate", "HEARTH_TLS_CERTIFICATE", file).isEmpty());
    } catch (StartFailure e) {
      exit(1, e);
    }
    LoadAhead.begin();
    // The engine prepares them too, and so waits for this and reports its failure.
    var unused =
        CompletableFuture.runAsync(Inventory::prepare, work -> Threads.start("hearth-hooks", work));
    Quarkus.run(Server.class, Main::exit);
  }

  /** Looks a setting up before Quarkus has started, in the order that Quarkus uses. */
  private static Optional<String> setting(String key, String variable, Map<String, String> file) {
    return Stream.of(System.getProperty(key), System.getenv(variable), file.get(key))
        .filter(Objects::nonNull)
        .findFirst();
  }

  private static void exit(int status, @Nullable Throwable error) {
    if (error != null) {
      if (Boolean.getBoolean("trace.start")) {
        System.err.print(ExceptionUtils.getStackTrace(error));
      }
      System.err.println(FailureLine.of(error));
    }
    System.exit(error == null ? status : 1);
  }
}
