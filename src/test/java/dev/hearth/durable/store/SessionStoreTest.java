package dev.hearth.durable.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.common.SessionId;
import dev.hearth.common.StartFailure;
import dev.hearth.durable.store.SessionStore.Place;
import dev.hearth.store.DamagedRecord;
import dev.hearth.store.Database;
import dev.hearth.store.StoreKey;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionStoreTest {
  private static final Header ADA = header("ada");
  private static final Header BOB = header("bob");
  private static final String LARGE = "large-value ".repeat(100_000);

  @TempDir Path data;
  private Path path;
  private StoreFolder folder;
  private SessionStore store;

  @BeforeEach
  void open() {
    path = data.resolve("a folder?#%20");
    folder = new StoreFolder(path);
    store = folder.open(Optional.empty());
  }

  @AfterEach
  void close() throws IOException {
    store.close();
    folder.close();
  }

  @Test
  void valuesComeBackInTheOrderOfTheirWritesAndAreNowhereInTheClear() throws IOException {
    store.write(ADA, List.of(put("a", "old"), put("b", LARGE), put("c", "gone"), put("d", "")));
    store.write(ADA, List.of(put("a", "small-value"), Change.removal("kind", "c")));
    for (var file : FileUtils.listFiles(path.toFile(), null, true)) {
      assertThat(Files.readString(file.toPath(), ISO_8859_1)).doesNotContain("-value");
    }
    reopen();
    assertThat(store.headers()).containsExactly(ADA);
    assertThat(store.list(ADA)).extracting(Place::name).containsExactly("b", "d", "a");
    assertThat(List.of(get(ADA, "a"), get(ADA, "b"), get(ADA, "d")))
        .containsExactly("small-value", LARGE, "");
  }

  /** The property hearth.changes raises the count. Each change waits for the disk. */
  @Test
  @Timeout(value = 12, unit = TimeUnit.MINUTES)
  void changesOfOneValueTakeNoRoom() throws IOException {
    int changes = Integer.getInteger("hearth.changes", 2000);
    for (int round = 0; round < changes; round++) {
      store.write(ADA, List.of(put("a", "v".repeat(round % 2000))));
    }
    assertThat(size()).isLessThan(1 << 20);
  }

  @Test
  void whatIsReplacedOrEndedLeavesTheDisk() throws IOException {
    for (int round = 0; round < 20; round++) {
      store.write(ADA, List.of(put("a", LARGE), put("row" + round, "r".repeat(200_000))));
    }
    assertThat(FileUtils.listFiles(path.resolve("values").toFile(), null, true)).hasSize(1);
    store.remove(ADA);
    reopen();
    assertThat(store.headers()).isEmpty();
    assertThat(size()).isLessThan(100_000);
  }

  @Test
  void aFullDiskRefusesAllOfAWriteAndKeepsWhatWasStored() throws IOException {
    store.close();
    Database database = new Database(path.resolve("sessions.db"), SessionStore.FORMAT);
    store =
        new SessionStore(
            database, StoreKey.read(path.resolve("key")), new LargeValues(path.resolve("values")));
    store.write(ADA, List.of(put("a", "kept")));
    database.run("PRAGMA max_page_count = 30");
    List<Change> tooMuch = List.of(put("a", LARGE), put("b", "b".repeat(200_000)));
    assertThatThrownBy(() -> store.write(ADA, tooMuch)).hasMessageContaining("full");
    assertThat(FileUtils.listFiles(path.resolve("values").toFile(), null, true)).isEmpty();
    store.write(ADA, List.of(put("c", "fits")));
    assertThat(store.list(ADA)).extracting(Place::name).containsExactly("a", "c");
    assertThat(get(ADA, "a")).isEqualTo("kept");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM entries WHERE server_id = 'ada' AND name = 'b'",
        "UPDATE entries SET sealed = NULL WHERE server_id = 'ada'",
        "UPDATE entries SET sealed = substr(sealed, 1, 50) WHERE server_id = 'ada'",
        "UPDATE entries SET file = 'missing' WHERE server_id = 'ada'",
        "UPDATE entries SET sealed = (SELECT sealed FROM entries WHERE server_id = 'bob')",
        "UPDATE sessions SET sealed_count = NULL WHERE server_id = 'ada'"
      })
  void damageIsNoticedAndStaysInItsRecord(String damage) throws IOException {
    store.write(ADA, List.of(put("a", "1"), put("b", "2")));
    store.write(BOB, List.of(put("a", "3")));
    tamper(damage);
    store = folder.open(Optional.empty());
    assertThatThrownBy(() -> get(ADA, "a")).isInstanceOf(DamagedRecord.class);
    assertThat(get(BOB, "a")).isEqualTo("3");
  }

  @Test
  void aLargeValueThatLostItsEndIsNoticed() throws IOException {
    store.write(ADA, List.of(put("a", LARGE)));
    for (var file : FileUtils.listFiles(path.resolve("values").toFile(), null, true)) {
      Files.write(file.toPath(), Arrays.copyOf(Files.readAllBytes(file.toPath()), 16 << 10));
    }
    assertThatThrownBy(() -> get(ADA, "a")).isInstanceOf(DamagedRecord.class);
  }

  @Test
  void aMissingOrWrongKeyStopsTheStartAndDestroysNothing() throws IOException {
    store.write(ADA, List.of(put("a", "kept")));
    store.close();
    Path moved = Files.move(path.resolve("key"), data.resolve("key"));
    assertStartFails(Optional.empty(), "is missing");
    assertStartFails(
        Optional.of(Files.writeString(data.resolve("x"), "x".repeat(44))), "another key");
    assertStartFails(Optional.of(Files.writeString(data.resolve("x"), "short")), "32 to 4096");
    Files.writeString(moved, Files.readString(moved).strip() + "\r\n\r\n");
    store = folder.open(Optional.of(moved));
    assertThat(get(ADA, "a")).isEqualTo("kept");
  }

  @Test
  void anEmptyStoreTakesANewKey() throws IOException {
    store.close();
    Optional<Path> key = Optional.of(Files.writeString(data.resolve("x"), "x".repeat(44)));
    store = folder.open(key);
    store.write(ADA, List.of(put("a", "new")));
    store.close();
    store = folder.open(key);
    assertThat(get(ADA, "a")).isEqualTo("new");
  }

  @Test
  void aNewerFormatIsRefusedAndLeftAsItIs() throws IOException {
    tamper("PRAGMA user_version = 2");
    byte[] before = Files.readAllBytes(path.resolve("sessions.db"));
    assertStartFails(Optional.empty(), "format version 2");
    assertThat(path.resolve("sessions.db")).hasBinaryContent(before);
  }

  private void assertStartFails(Optional<Path> key, String cause) {
    assertThatThrownBy(() -> folder.open(key))
        .isInstanceOf(StartFailure.class)
        .hasMessageContaining(cause);
  }

  private void tamper(String sql) throws IOException {
    store.close();
    try (Database database = new Database(path.resolve("sessions.db"), SessionStore.FORMAT)) {
      database.run(sql);
    }
  }

  private void reopen() throws IOException {
    store.close();
    store = folder.open(Optional.empty());
  }

  private long size() {
    return FileUtils.sizeOfDirectory(path.toFile());
  }

  private String get(Header header, String name) throws IOException {
    Place place = new Place("kind", name);
    assertThat(store.list(header)).contains(place);
    try (InputStream in = store.open(header, place)) {
      return new String(in.readAllBytes(), ISO_8859_1);
    }
  }

  private static Change put(String name, String value) {
    return new Change("kind", name, out -> out.write(value.getBytes(ISO_8859_1)));
  }

  private static Header header(String user) {
    return new Header(new SessionId(user, "id"), user, Instant.EPOCH, Instant.ofEpochSecond(1));
  }
}
