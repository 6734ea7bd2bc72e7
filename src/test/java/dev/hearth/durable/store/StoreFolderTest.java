package dev.hearth.durable.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.common.SessionId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.jboss.logmanager.ExtHandler;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.logmanager.LogContext;
import org.jboss.logmanager.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreFolderTest {
  private static final Header ADA =
      new Header(new SessionId("ada", "id"), "ada", Instant.EPOCH, Instant.EPOCH);

  @TempDir Path used;
  @TempDir Path crashed;

  private final Logger log = LogContext.getLogContext().getLogger(StoreFolder.class.getName());
  private final List<String> lines = new ArrayList<>();
  private final ExtHandler listener =
      new ExtHandler() {
        @Override
        protected void doPublish(ExtLogRecord line) {
          lines.add(line.getMessage());
        }
      };

  /** A copy of an open store is what a killed server leaves. */
  @BeforeEach
  void storeASession() throws IOException {
    log.addHandler(listener);
    try (StoreFolder folder = new StoreFolder(used);
        SessionStore store = folder.open(Optional.empty())) {
      store.write(ADA, List.of());
      FileUtils.copyDirectory(used.toFile(), crashed.toFile());
    }
  }

  @AfterEach
  void stopListening() {
    log.removeHandler(listener);
  }

  @Test
  void aNewAStoppedACrashedAndAnEmptiedStoreOpenQuietly() throws IOException {
    assertThat(sessionsIn(used)).containsExactly(ADA);
    assertThat(sessionsIn(crashed)).containsExactly(ADA);
    try (StoreFolder folder = new StoreFolder(used)) {
      folder.empty();
    }
    assertThat(sessionsIn(used)).isEmpty();
    assertThat(lines).isEmpty();
  }

  @Test
  void anEmptyOrMissingDatabaseIsLogged() throws IOException {
    Files.write(used.resolve("sessions.db"), new byte[0]);
    Files.delete(crashed.resolve("sessions.db"));
    assertThat(sessionsIn(used)).isEmpty();
    assertThat(sessionsIn(crashed)).isEmpty();
    assertThat(lines).hasSize(2).allMatch(line -> line.contains("was empty or missing"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3000})
  void aLogThatLostItsEndIsLogged(int bytes) throws IOException {
    Path file = crashed.resolve("sessions.db-wal");
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length - bytes));
    assertThat(sessionsIn(crashed)).isEmpty();
    assertThat(lines).singleElement().asString().contains("is cut short");
  }

  private static List<Header> sessionsIn(Path path) throws IOException {
    try (StoreFolder folder = new StoreFolder(path);
        SessionStore store = folder.open(Optional.empty())) {
      return store.headers();
    }
  }
}
