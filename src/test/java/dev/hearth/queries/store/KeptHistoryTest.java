package dev.hearth.queries.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.common.SessionId;
import dev.hearth.queries.Cost;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.QueryLabels;
import dev.hearth.queries.QueryTexts;
import dev.hearth.queries.Settings;
import dev.hearth.queries.ShortError;
import dev.hearth.queries.UsageByUser;
import dev.hearth.secrecy.setup.SessionSecrets;
import dev.hearth.store.Database;
import dev.hearth.variables.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeptHistoryTest {
  private static final SessionId ADA = new SessionId("ada", "aaaaaaaa-1");
  private static final QueryFilter ALL = new QueryFilter(null, "", null, "", "", 0, Long.MAX_VALUE);

  @TempDir Path folder;
  private final List<KeptHistory> opened = new ArrayList<>();
  private final Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
  private final Random random = new Random(16);

  @AfterEach
  void close() {
    opened.forEach(KeptHistory::close);
  }

  @Test
  void everyMixOfFiltersFindsWhatAScanFinds() throws IOException {
    List<QueryFacts> all = IntStream.range(0, 1_500).mapToObj(this::randomQuery).toList();
    KeptHistory history = historyOf(all);

    for (int round = 0; round < 200; round++) {
      QueryFilter filter =
          new QueryFilter(
              oneOf(null, null, "ada", "", "nobody"),
              oneOf("", "", "a", "aaaaaaaa", "aaaaaaaa-2", "bbb", "%"),
              oneOf(null, State.FINISHED, State.FAILED),
              oneOf("", "", "nightly", "night"),
              oneOf("", "", "load", "日本"),
              oneOf(0L, QueryFilter.micros(now.minusSeconds(1_000))),
              oneOf(Long.MAX_VALUE, QueryFilter.micros(now.minusSeconds(700))));
      assertThat(history.page(filter, 20))
          .as("%s", filter)
          .isEqualTo(all.stream().filter(filter::admits).limit(20).toList());
    }
    assertThat(history.find("id-7")).contains(all.get(7));
    long count = all.stream().limit(11).filter(one -> one.session().userId().isEmpty()).count();
    assertThat(history.usage("", now.minusSeconds(10)))
        .containsExactly(new UsageByUser.Entry("", count, new Cost(0, 2 * count, 3 * count, 0)));
  }

  @ParameterizedTest
  @CsvSource({
    "   , '',         ,         '',      '',   INTEGER PRIMARY KEY",
    "ada, '',         ,         '',      '',   by_user",
    "   , aaaaaaaa-1, ,         '',      '',   by_session",
    "ada, '',         FAILED,   nightly, load, by_state",
    "bob, '',         FINISHED, nightly, load, by_user",
    "ada, '',         FINISHED, rare,    load, by_app",
    "ada, aaaaaaaa,   FINISHED, nightly, rare, by_tag",
  })
  void theRarestFiltersIndexLeadsAndNothingIsSorted(
      String user, String session, State state, String app, String tag, String index)
      throws IOException {
    store(IntStream.range(0, 400).mapToObj(age -> query(age, State.FINISHED, 0, "")).toList());
    QueryFilter filter = new QueryFilter(user, session, state, app, tag, 0, Long.MAX_VALUE);

    try (Database database = new Database(file(), QueryRow.FORMAT)) {
      Selection rows = Selection.of(database, filter, /* endedOnly= */ true, 100);
      String explain = "EXPLAIN QUERY PLAN " + rows.sql();
      List<String> plan =
          database.query(explain, row -> row.getString("detail"), rows.arguments().toArray());
      assertThat(plan.get(0)).contains(index);
      assertThat(plan).allMatch(step -> !step.contains("SCAN") && !step.contains("TEMP"));
    }
  }

  @Test
  void aQueryThatWasLeftRunningHasFailed() throws IOException {
    QueryFacts found = historyOf(List.of(query(0, State.RUNNING, 0, ""))).page(ALL, 5).get(0);

    assertThat(found.state()).isEqualTo(State.FAILED);
    assertThat(found.texts().errorText()).startsWith(StoredQueries.CUT_SHORT);
  }

  @Test
  void theRetentionCountsFromAQuerysEnd() throws IOException {
    long month = Duration.ofDays(30).toSeconds();
    KeptHistory history =
        historyOf(
            List.of(
                query(month - 60, State.FINISHED, 0, "young"),
                query(month + 60, State.FINISHED, 0, "old"),
                query(month + 120, State.FINISHED, 600_000, "long")));

    assertThat(List.of(history.trim(), history.trim())).containsExactly(true, false);
    assertThat(history.page(ALL, 5))
        .extracting(query -> query.texts().text())
        .containsExactly("young", "long");
  }

  @Test
  void theOldestGoUntilTheFolderIsWithinItsCap() throws IOException {
    String text = "x".repeat(2_000);
    KeptHistory history =
        historyOf(
            IntStream.range(0, 1_200).mapToObj(age -> query(age, State.FAILED, 0, text)).toList());
    assertThat(FileUtils.sizeOfDirectory(folder.toFile())).isGreaterThan(Settings.CAP);

    for (int step = 0; step < 12; step++) {
      history.trim();
    }

    assertThat(FileUtils.sizeOfDirectory(folder.toFile())).isLessThan(Settings.CAP);
    assertThat(history.page(ALL, 2_000)).hasSizeBetween(200, 500);
    assertThat(history.find("id-0")).isPresent();
  }

  @Test
  void aValueThatIsSetLaterLeavesNoTraceInTheFiles() throws IOException {
    String value = "set-afterwards";
    KeptHistory history =
        historyOf(
            IntStream.range(0, 250)
                .mapToObj(age -> query(age, State.FAILED, 0, "x".repeat(3 * age) + value))
                .toList());
    SessionSecrets secrets = new SessionSecrets(name -> false);
    history.lateValues().watch(ADA, secrets);

    secrets.learn(Variables.of(Map.of("KEY", value)));
    assertThat(history.page(ALL, 250).toString()).doesNotContain(value);
    assertThat(bytesOnDisk()).contains(value);
    secrets.close();
    history.maskLateValues();

    assertThat(bytesOnDisk().contains(value)).isFalse();
    assertThat(history.find("id-0").orElseThrow().texts().plan()).isEqualTo("********");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 4_096})
  void aDamagedFileIsReplaced(int soundBytes) throws IOException {
    store(List.of(query(0, State.FINISHED, 0, "")));
    byte[] bytes = Files.readAllBytes(file());
    Arrays.fill(bytes, soundBytes, bytes.length, (byte) 7);
    Files.write(file(), bytes);

    KeptHistory history = open();
    assertThat(history.page(ALL, 5)).isEmpty();
    history.close();

    assertThat(historyOf(List.of(query(1, State.FINISHED, 0, ""))).page(ALL, 5)).hasSize(1);
  }

  @Test
  void aNewerFormatIsLeftAsItIs() throws IOException {
    new Database(file(), new Database.Format(2, List.of("CREATE TABLE later (a)"), "")).close();
    byte[] before = Files.readAllBytes(file());

    assertThat(open().page(ALL, 5)).isEmpty();
    assertThat(file()).hasBinaryContent(before);
  }

  private KeptHistory historyOf(List<QueryFacts> queries) throws IOException {
    store(queries);
    return open();
  }

  private KeptHistory open() {
    opened.add(new KeptHistory(Settings.on().emptyHistory(), Settings.on(), folder));
    return opened.get(opened.size() - 1);
  }

  private void store(List<QueryFacts> queries) throws IOException {
    try (Database database = new Database(file(), QueryRow.FORMAT)) {
      new StoredQueries(database).save(queries);
    }
  }

  private Path file() {
    return folder.resolve("queries.db");
  }

  private String bytesOnDisk() throws IOException {
    return Files.readString(file(), ISO_8859_1)
        + Files.readString(folder.resolve("queries.db-wal"), ISO_8859_1);
  }

  private QueryFacts query(long age, State state, long millis, String text) {
    QueryLabels labels = new QueryLabels("nightly", List.of("load"));
    QueryTexts texts = new QueryTexts(labels, text, text, new ShortError(text, text), text);
    return query(age, ADA, state, millis, texts);
  }

  private QueryFacts randomQuery(int age) {
    SessionId session =
        new SessionId(oneOf("ada", "ada", ""), oneOf("aaaaaaaa-1", "aaaaaaaa-2", "bbbbbbbb-1"));
    List<String> tags = oneOf(List.of(), List.of("load"), List.of("load", "日本"));
    QueryTexts texts =
        new QueryTexts(new QueryLabels(oneOf("nightly", "other"), tags), "a\0b", "", null, "out");
    return query(age, session, oneOf(State.FINISHED, State.FINISHED, State.FAILED), 5, texts);
  }

  private QueryFacts query(
      long age, SessionId session, State state, long millis, QueryTexts texts) {
    Instant start = now.minusSeconds(age);
    Cost cost = new Cost(1, 2, 3, 4);
    return new QueryFacts(
        "id-" + age, session, Kind.EXECUTION, state, start, millis, cost, 6, texts);
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
