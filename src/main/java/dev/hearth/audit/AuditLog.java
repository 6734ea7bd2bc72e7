package dev.hearth.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.collect.Iterators;
import dev.hearth.common.Repeater;
import dev.hearth.common.StartFailure;
import dev.hearth.engine.ServerConfig;
import io.quarkus.runtime.Startup;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a JSON line for each change, and for refused calls. No log level silences it. No argument
 * may hold a token or a variable's value, and {@code who} is null if the caller proved no name.
 */
@Startup
@Singleton
public class AuditLog {
  /** How the result of a refused call begins. Any other line records a change. */
  public static final String REFUSED = "refused: ";

  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
  private static final Duration SUMMARY_PERIOD = Duration.ofSeconds(10);
  private static final int LINES_PER_WRITE = 100;

  private final AuditFile file;
  private final RefusalTally refusals;
  private final Repeater summaries;

  /** System.out as it was before PrintedText wrapped it, since these lines are JSON already. */
  private final @Nullable PrintStream console;

  @Inject
  AuditLog(AuditConfig config, ServerConfig server) {
    this(config, server.dataDir(), SUMMARY_PERIOD);
  }

  AuditLog(AuditConfig config, Path dataDir, Duration summaryPeriod) {
    Path path = config.file().orElseGet(() -> dataDir.resolve("audit.log"));
    long maxSize = config.maxFileSize().asLongValue();
    if (maxSize < 1 || config.maxBackups() < 1) {
      throw new StartFailure(
          "hearth.audit.max-file-size and hearth.audit.max-backups must be 1 or more.");
    }
    AuditFile archive = new AuditFile(Path.of(path + ".changes"), maxSize, 1, oldest -> {});
    this.file =
        new AuditFile(path, maxSize, config.maxBackups(), oldest -> copyChanges(oldest, archive));
    try {
      Files.createDirectories(path.toAbsolutePath().resolve("..").normalize());
      file.append("");
    } catch (IOException e) {
      throw new StartFailure(
          "The audit log %s cannot be written. Set hearth.audit.file to a writable file."
              .formatted(path));
    }
    this.console = config.console() ? System.out : null;
    this.refusals = new RefusalTally(config.maxRepeats());
    this.summaries = new Repeater("hearth-audit-summaries", summaryPeriod, this::sumUp);
  }

  public void record(@Nullable String who, String action, String target, String result) {
    record(who, action, target, result, null);
  }

  /** Records an event whose result may have a reason. In a flood, a refusal is only counted. */
  public void record(
      @Nullable String who, String action, String target, String result, @Nullable String reason) {
    AuditEntry entry = new AuditEntry(Instant.now(), who, action, target, result, reason, null);
    if (!result.startsWith(REFUSED) || refusals.admit(entry)) {
      write(entry);
    }
  }

  @PreDestroy
  void close() {
    summaries.close();
    sumUp();
  }

  private synchronized void sumUp() {
    refusals.endPeriod().forEach(this::write);
  }

  private void write(AuditEntry entry) {
    String line = entry.toJson();
    try {
      file.append(line + "\n");
    } catch (IOException e) {
      LOG.error("The audit log cannot be written ({}), so it lacks {}", e.getMessage(), line);
    }
    if (console != null) {
      console.println(line);
    }
  }

  /**
   * Saves the changes from a backup that is about to be deleted, so that no flood of refusals can
   * push them out.
   */
  private static void copyChanges(Path backup, AuditFile archive) throws IOException {
    try (BufferedReader reader = new BufferedReader(new FileReader(backup.toFile(), ISO_8859_1))) {
      Iterator<List<String>> batches =
          Iterators.partition(
              reader.lines().filter(AuditEntry::isChange).iterator(), LINES_PER_WRITE);
      while (batches.hasNext()) {
        archive.append(String.join("\n", batches.next()) + "\n");
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
