package dev.hearth.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hearth.admin.AdminClient.Failure;
import dev.hearth.common.SessionId;
import dev.hearth.engine.ServerConfig;
import dev.hearth.errors.CallStatus;
import dev.hearth.quotas.Quota;
import dev.hearth.quotas.Quotas;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.spark.Bridge;
import dev.hearth.variables.CurrentLimits;
import dev.hearth.variables.Limits;
import jakarta.inject.Inject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each admin call does, whatever the protocol. */
abstract class AdminBehaviour {
  private static final String CONDITION = "INVALID_SPARK_CONFIG.";
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @Inject ServerConfig server;
  @Inject Quotas quotas;
  @Inject SnapshotRegistry snapshots;

  final OpenSessions sessions = new OpenSessions();
  final String user = UUID.randomUUID().toString();

  abstract AdminClient client();

  @AfterEach
  void cleanUp() {
    sessions.close();
    call("ResetLimits");
    call("ResetQuotas");
    call("ResetQuotas", "user", user);
  }

  @Test
  void listsASessionWithItsFigures() {
    Instant before = Instant.now().minusMillis(1);
    SessionId id = sessions.open(user, Map.of("KEY", "é", "SPARK_X", ""));
    JsonNode page = call("ListSessions", "user", user);
    assertThat(page.get("nextPageToken").textValue()).isEmpty();
    assertThat(page.get("sessions")).hasSize(1);
    JsonNode row = page.get("sessions").get(0);
    assertThat(texts(row, "userId", "sessionId", "variableCount", "totalSizeBytes", "valid"))
        .containsExactly(user, id.sessionId(), "2", "12", "false");
    assertThat(Instant.parse(row.get("startTime").asText())).isBetween(before, Instant.now());
  }

  @Test
  void anEmptyUserNamesTheEmptyUserId() {
    SessionId nameless = sessions.open("", Map.of("A", "1"));
    SessionId named = sessions.open(user, Map.of());
    assertThat(listed("user", "")).contains(nameless.sessionId()).doesNotContain(named.sessionId());
    assertThat(names(nameless)).containsExactly("A");
  }

  @Test
  void findsWhoHoldsAVariableOrAValue() {
    String key = UUID.randomUUID().toString();
    SessionId leaked = sessions.open(user, Map.of("KEY", key));
    String renamed = sessions.open(user, Map.of("COPY", key, "KEY", "rotated")).sessionId();
    sessions.open(user, Map.of("OTHER", "value"));
    String fingerprint = on(leaked, "GetEnvironment").at("/variables/0/fingerprint").asText();

    assertThat(listed("user", user, "variable", "KEY"))
        .containsExactlyInAnyOrder(leaked.sessionId(), renamed);
    assertThat(listed("fingerprint", fingerprint))
        .containsExactlyInAnyOrder(leaked.sessionId(), renamed);
    assertThat(listed("variable", "KEY", "fingerprint", fingerprint))
        .containsExactly(leaked.sessionId());
    assertThat(listed("user", user, "variable", "key")).isEmpty();
  }

  @Test
  void searchesPartsOfBothIds() {
    String id = sessions.open("Team-" + user, Map.of()).sessionId();
    sessions.open(user, Map.of());
    assertThat(listed("search", "tEAM-" + user.substring(0, 13))).containsExactly(id);
    assertThat(listed("search", id.substring(9))).containsExactly(id);
  }

  @Test
  void pagesSkipNothingWhenAnEarlierSessionCloses() {
    String owner = user + ":é &";
    List<String> all =
        Stream.generate(() -> sessions.open(owner, Map.of()).sessionId())
            .limit(4)
            .sorted()
            .toList();
    JsonNode first = call("ListSessions", "user", owner, "pageSize", 2);
    assertThat(first.findValuesAsText("sessionId")).isEqualTo(all.subList(0, 2));
    on(new SessionId(owner, all.get(1)), "CloseSession");

    String token = first.get("nextPageToken").asText();
    JsonNode second = call("ListSessions", "user", owner, "pageSize", 2, "pageToken", token);
    assertThat(second.findValuesAsText("sessionId")).isEqualTo(all.subList(2, 4));
    assertThat(second.get("nextPageToken").textValue()).isEmpty();
  }

  @Test
  void filtersByValidityAndCountsAllPages() {
    String valid = sessions.open(user, Map.of("A", "1")).sessionId();
    String invalid = sessions.open(user, Map.of("SPARK_X", "1")).sessionId();
    sessions.open(user, Map.of("A-B", "1"));
    assertThat(listed("user", user, "valid", true)).containsExactly(valid);
    assertThat(listed("user", user, "valid", false, "variable", "SPARK_X"))
        .containsExactly(invalid);
    JsonNode page = call("ListSessions", "user", user, "valid", false, "pageSize", 1);
    assertThat(page.get("sessions")).hasSize(1);
    assertThat(page.get("totalSize").asInt()).isEqualTo(2);
  }

  @Test
  void aClearedValueIsFoundWhileAQueryUsesIt() {
    SessionId id = sessions.open(user, Map.of("KEY", user, "KEPT", "kept"));
    String idle = sessions.open(user, Map.of()).sessionId();
    String fingerprint = on(id, "GetEnvironment").at("/variables/1/fingerprint").asText();
    sessions.execute(id, "SELECT reflect('java.lang.Thread', 'sleep', 90000L)");
    await().atMost(PATIENCE).pollInSameThread().until(() -> !snapshots.inUseBy(id).isEmpty());
    assertThat(listed("user", user, "running", true)).containsExactly(id.sessionId());
    assertThat(listed("user", user, "running", false)).containsExactly(idle);

    on(id, "ClearEnvironment", "name", "KEY");
    JsonNode retained = on(id, "GetEnvironment").get("retained");
    assertThat(retained.findValuesAsText("name")).containsExactly("KEY");
    assertThat(retained.toString()).doesNotContain(user);
    assertThat(call("ListSessions", "fingerprint", fingerprint).findValuesAsText("retainedCount"))
        .containsExactly("1");

    on(id, "InterruptSession");
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .until(() -> listed("fingerprint", fingerprint).isEmpty());
  }

  @Test
  void aPreviewBlamesOnlyWhatTheChangeBreaksAndIsNeverAudited() throws IOException {
    SessionId over = sessions.open(user, Map.of("A", "1", "B", "2"));
    SessionId already = sessions.open(user, Map.of("SPARK_X", "1", "B", "2"));
    String audited = Files.readString(server.dataDir().resolve("audit.log"));

    JsonNode preview = call("PreviewLimits", "maxVariables", 1);
    assertThat(preview.findValuesAsText("sessionId"))
        .contains(over.sessionId())
        .doesNotContain(already.sessionId());
    assertThat(preview.findValuesAsText("condition"))
        .containsOnly(CONDITION + "PYTHON_WORKER_ENV_TOO_MANY_VARIABLES");
    assertThat(preview.get("stillInvalid").asInt()).isPositive();
    assertFails(
        CallStatus.INVALID, "maxVariables", () -> call("PreviewLimits", "maxVariables", -1));
    assertThat(limits(call("GetLimits"))).isEqualTo(Limits.DEFAULTS);
    assertThat(server.dataDir().resolve("audit.log")).hasContent(audited);
  }

  @Test
  void anOverrideShowsEvenIfItEqualsItsSetting() {
    call("UpdateLimits", "maxVariables", 100);
    call("UpdateQuotas", "maxQuerySeconds", null);
    call("UpdateQuotas", "user", user, "maxSlotsPerUser", 1);
    JsonNode overrides = call("GetOverrides");
    assertThat(overrides.get("limits"))
        .extracting(JsonNode::asText)
        .containsExactly("maxVariables");
    assertThat(overrides.get("quotas"))
        .extracting(JsonNode::asText)
        .containsExactly("maxQuerySeconds");
    call("ResetLimits");
    call("ResetQuotas");
    assertThat(call("GetOverrides")).hasSize(3).allMatch(JsonNode::isEmpty);
  }

  @Test
  void showsItsStateAndItsHeap() {
    JsonNode status = call("GetStatus");
    long heap = Runtime.getRuntime().maxMemory();
    assertThat(texts(status, "state", "heapBytes", "heapLow"))
        .containsExactly("ready", "" + heap, "false");
    assertThat(status.get("heapLiveBytes").asLong(-1)).isBetween(0L, heap);
  }

  @Test
  void refusesABadListRequest() {
    assertFails(CallStatus.INVALID, "pageSize", () -> call("ListSessions", "pageSize", -1));
    assertFails(CallStatus.INVALID, "pageToken", () -> call("ListSessions", "pageToken", "?"));
    assertFails(CallStatus.INVALID, "pageToken", () -> call("ListSessions", "pageToken", "AAAA"));
    assertFails(
        CallStatus.INVALID, "fingerprint", () -> call("ListSessions", "fingerprint", "5be1"));
  }

  @Test
  void showsAValueOnlyIfItsWholeNameIsVisible() {
    SessionId id = sessions.open(user, Map.of("NOT_VISIBLE_A", "hunter2", "VISIBLE_A", ""));
    JsonNode view = on(id, "GetEnvironment");
    assertThat(view.toString()).doesNotContain("hunter2");
    assertThat(view.at("/variables/0").has("value")).isFalse();
    assertThat(view.at("/variables/1/value").textValue()).isEmpty();
    assertThat(view.findValuesAsText("sizeBytes")).containsExactly("20", "9");
    assertThat(texts(view, "totalSizeBytes", "valid")).containsExactly("29", "true");
    assertThat(view.get("problems")).isEmpty();
  }

  @Test
  void listsEveryProblem() {
    SessionId id = sessions.open(user, Map.of("A-B", "hunter2", "NUL", "hunter2\0"));
    call("UpdateLimits", "maxVariables", 1);
    JsonNode view = on(id, "GetEnvironment");
    assertThat(view.get("valid").asBoolean(true)).isFalse();
    assertThat(view.findValuesAsText("condition"))
        .containsExactly(
            CONDITION + "PYTHON_WORKER_ENV_TOO_MANY_VARIABLES",
            CONDITION + "INVALID_PYTHON_WORKER_ENV_VAR_NAME",
            CONDITION + "INVALID_PYTHON_WORKER_ENV_VAR_VALUE");
    assertThat(view.get("problems").findValuesAsText("name")).containsExactly("A-B", "NUL");
    assertThat(view.at("/problems/1/message").asText()).contains("A-B");
    assertThat(view.toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"A", "", "..", "a/b?c=d&e;KEPT", "a+b c%2F", "line\n", "名前"})
  void clearsOneVariableOfAnySpelling(String name) {
    SessionId id = sessions.open(user, Map.of(name, "gone", "KEPT", "kept"));
    on(id, "ClearEnvironment", "name", name);
    assertThat(names(id)).containsExactly("KEPT");
    on(id, "ClearEnvironment", "name", name);
    assertThat(names(id)).containsExactly("KEPT");
  }

  @Test
  void clearsAllVariablesOfOneSessionAndNoOtherConf() {
    SessionId id = sessions.open(user, Map.of("A", "1", "", "2"));
    SessionId other = sessions.open(user, Map.of("A", "1"));
    on(id, "ClearEnvironment");
    assertThat(names(id)).isEmpty();
    assertThat(names(other)).containsExactly("A");
    assertThat(sessions.conf(id, "spark.master")).startsWith("local");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GetEnvironment", "ClearEnvironment", "InterruptSession", "CloseSession"})
  void aSessionIsNamedByBothIds(String method) {
    SessionId id = sessions.open(user, Map.of("A", "1"));
    String stranger = "other-" + user;
    assertFails(CallStatus.INVALID, "user", () -> call(method, "sessionId", id.sessionId()));
    assertFails(
        CallStatus.NOT_FOUND,
        "sessionId",
        () -> on(new SessionId(stranger, id.sessionId()), method));
    assertFails(
        CallStatus.NOT_FOUND, "sessionId", () -> on(new SessionId(user, "no-uuid"), method));
    assertFails(CallStatus.INVALID, "unknown", () -> on(id, method, "unknown", "A"));
    assertThat(listed("user", stranger)).isEmpty();
    assertThat(names(id)).containsExactly("A");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ListSessions",
        "GetLimits",
        "UpdateLimits",
        "ResetLimits",
        "PreviewLimits",
        "GetOverrides",
        "GetStatus",
        "GetQuotas",
        "UpdateQuotas",
        "ResetQuotas",
        "ListWorkers",
        "GetDataFolder",
        "GetIdentity"
      })
  void anUnknownFieldIsAnError(String method) {
    assertFails(CallStatus.INVALID, "unknown", () -> call(method, "unknown", "true"));
  }

  @Test
  void noCallResetsTheIdleTimer() {
    SessionId id = sessions.open(user, Map.of("A", "1"));
    Instant before = lastAccess();
    await().until(() -> Instant.now().isAfter(before.plusMillis(1)));
    Stream.of("GetEnvironment", "ClearEnvironment", "InterruptSession")
        .forEach(name -> on(id, name));
    call("UpdateLimits", "maxVariables", 0);
    assertThat(lastAccess()).isEqualTo(before);
    sessions.conf(id, "spark.master");
    assertThat(lastAccess()).isAfter(before);
  }

  @Test
  void closesASessionForGood() {
    SessionId id = sessions.open(user, Map.of());
    on(id, "CloseSession");
    assertFails(CallStatus.NOT_FOUND, "sessionId", () -> on(id, "CloseSession"));
    assertThatThrownBy(() -> sessions.conf(id, "spark.master"))
        .hasMessageContaining("SESSION_CLOSED");
  }

  @Test
  void interruptsWhatRunsAndKeepsTheSession() {
    SessionId id = sessions.open(user, Map.of("A", "1"));
    sessions.execute(id, "SELECT 1").forEachRemaining(answer -> {});
    assertThat(running()).isZero();
    Iterator<?> answers =
        sessions.execute(id, "SELECT reflect('java.lang.Thread', 'sleep', 90000L)");
    await().atMost(PATIENCE).pollInSameThread().until(() -> running() == 1);

    assertThat(on(id, "InterruptSession").get("operationIds")).hasSize(1);
    assertThatThrownBy(() -> answers.forEachRemaining(answer -> {}))
        .hasMessageContaining("OPERATION_CANCELED");
    await().atMost(PATIENCE).pollInSameThread().until(() -> running() == 0);
    assertThat(names(id)).containsExactly("A");
  }

  @Test
  void changesSomeLimitsAndResetsAll() {
    call("UpdateLimits", "maxVariables", 0);
    JsonNode changed = call("UpdateLimits", "maxTotalSizeBytes", 5_000_000_000L);
    assertThat(limits(changed)).isEqualTo(new Limits(0, 512, 5_000_000_000L));
    assertThat(limits(call("GetLimits")))
        .isEqualTo(limits(changed))
        .isEqualTo(Bridge.get(CurrentLimits.class).get());
    assertThat(limits(changed.get("configured"))).isEqualTo(Limits.DEFAULTS);
    assertThat(limits(call("ResetLimits")))
        .isEqualTo(Limits.DEFAULTS)
        .isEqualTo(Bridge.get(CurrentLimits.class).get());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aChangeListsWhomItBreaksAndDeletesNothing(boolean dryRun) {
    SessionId over = sessions.open(user, Map.of("A", "1", "B", "2"));
    SessionId at = sessions.open(user, Map.of("A", "1"));
    JsonNode answer = call("UpdateLimits", "maxVariables", 1, "dryRun", dryRun);
    assertThat(answer.get("invalidSessions").findValuesAsText("sessionId"))
        .contains(over.sessionId())
        .doesNotContain(at.sessionId());
    assertThat(answer.get("invalidSessions").findValuesAsText("userId")).contains(user);
    assertThat(limits(answer).maxVariables()).isEqualTo(dryRun ? 100 : 1);
    assertThat(Bridge.get(CurrentLimits.class).get()).isEqualTo(limits(answer));
    assertThat(names(over)).containsExactly("A", "B");
  }

  @ParameterizedTest
  @ValueSource(strings = {"maxVariables", "maxNameLength", "maxTotalSizeBytes"})
  void oneNegativeLimitChangesNone(String field) {
    String other = field.equals("maxVariables") ? "maxNameLength" : "maxVariables";
    assertFails(CallStatus.INVALID, field, () -> call("UpdateLimits", other, 7, field, -1));
    assertFails(CallStatus.INVALID, field, () -> call("UpdateLimits", field, -1, "dryRun", true));
    assertThat(limits(call("GetLimits"))).isEqualTo(Limits.DEFAULTS);
  }

  @Test
  void limitsThatCannotBeStoredDoNotBind() throws IOException {
    Path obstacle = Files.createDirectories(server.dataDir().resolve("state/limits.json.new/full"));
    try {
      Failure failure =
          catchThrowableOfType(Failure.class, () -> call("UpdateLimits", "maxVariables", 1));
      assertThat(failure.kind).isEqualTo(CallStatus.INTERNAL);
      assertThat(failure).hasMessageContaining("unchanged");
      assertThat(Bridge.get(CurrentLimits.class).get()).isEqualTo(Limits.DEFAULTS);
    } finally {
      Files.delete(obstacle);
      Files.delete(obstacle.getParent());
    }
  }

  @ParameterizedTest
  @EnumSource(Quota.class)
  void aUsersQuotaBeatsTheDefaultUntilItIsReset(Quota quota) {
    String name = quota.jsonName();
    assertThat(call("GetQuotas").get("default")).isEmpty();
    call("UpdateQuotas", name, 70);
    JsonNode table = call("UpdateQuotas", "user", user, name, quota.maximum());
    assertThat(table).isEqualTo(call("GetQuotas"));
    assertThat(table.get("default").get(name).asLong()).isEqualTo(70);
    assertThat(table.get("users").get(user).get(name).asLong()).isEqualTo(quota.maximum());
    assertThat(quotas.valueFor(quota, user)).hasValue(quota.maximum());
    assertThat(quotas.valueFor(quota, "other")).hasValue(70);

    assertThat(
            call("UpdateQuotas", "user", user, name, null)
                .get("users")
                .get(user)
                .get(name)
                .isNull())
        .isTrue();
    assertThat(quotas.valueFor(quota, user)).isEmpty();
    assertThat(call("ResetQuotas", "user", user).get("users").has(user)).isFalse();
    assertThat(quotas.valueFor(quota, user)).hasValue(70);
    assertThat(call("UpdateQuotas", name, null).get("default")).isEmpty();
    assertThat(quotas.valueFor(quota, user)).isEmpty();
  }

  @Test
  void theEmptyUserIsNotTheDefault() {
    call("UpdateQuotas", "user", "", "maxStreamsPerUser", 0);
    OptionalLong own = quotas.valueFor(Quota.MAX_STREAMS_PER_USER, "");
    OptionalLong others = quotas.valueFor(Quota.MAX_STREAMS_PER_USER, user);
    assertThat(call("ResetQuotas", "user", "").get("users").has("")).isFalse();
    assertThat(own).hasValue(0);
    assertThat(others).isEmpty();
  }

  @Test
  void oneBadQuotaChangesNone() {
    assertFails(
        CallStatus.INVALID,
        "maxSlotsPerUser",
        () -> call("UpdateQuotas", "maxQuerySeconds", 70, "maxSlotsPerUser", 0));
    assertFails(
        CallStatus.INVALID,
        "maxSlots",
        () -> call("UpdateQuotas", "maxQuerySeconds", 70, "maxSlots", null));
    assertThat(call("GetQuotas").get("default")).isEmpty();
  }

  @Test
  void quotasThatCannotBeStoredDoNotBind() throws IOException {
    Path obstacle = Files.createDirectories(server.dataDir().resolve("state/quotas.json.new/full"));
    try {
      assertThatThrownBy(() -> call("UpdateQuotas", "maxQuerySeconds", 70))
          .hasMessageContaining("unchanged");
      assertThat(quotas.valueFor(Quota.MAX_QUERY_SECONDS, user)).isEmpty();
    } finally {
      Files.delete(obstacle);
      Files.delete(obstacle.getParent());
    }
  }

  @Test
  void listsTheExecutor() {
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .until(() -> call("ListWorkers").findValuesAsText("executorId").equals(List.of("driver")));
    assertThat(call("ListWorkers").at("/executors/0").fieldNames())
        .toIterable()
        .containsExactly(
            "executorId", "warmStarts", "coldStarts", "evictions", "workers", "forkServers");
  }

  @Test
  void showsHowFullTheDataFolderIs() throws IOException {
    JsonNode folder = call("GetDataFolder");
    long total = Files.getFileStore(server.dataDir()).getTotalSpace();
    assertThat(folder.get("totalBytes").asLong()).isEqualTo(total);
    assertThat(folder.get("usableBytes").asLong()).isBetween(1L, total - 1);
    assertThat(folder.get("nearlyFull").isBoolean()).isTrue();
  }

  @Test
  void tellsTheCallerWhoItIs() {
    JsonNode caller = call("GetIdentity");
    assertThat(caller.get("user").asText()).isEqualTo("local");
    assertThat(caller.get("roles")).extracting(JsonNode::asText).contains("admin", "viewer");
  }

  @Test
  void auditsEachChangeAndEachRefusedChange() throws IOException {
    SessionId id = sessions.open(user, Map.of("KEY", "hunter2"));
    Path log = server.dataDir().resolve("audit.log");
    int before = Files.readAllLines(log).size();
    on(id, "GetEnvironment");
    call("UpdateLimits", "maxVariables", 3, "dryRun", true);
    on(id, "ClearEnvironment", "name", "KEY");
    on(id, "InterruptSession");
    on(id, "CloseSession");
    call("UpdateLimits", "maxVariables", 3);
    call("ResetLimits");
    call("UpdateQuotas", "user", user, "maxQuerySeconds", 70);
    call("ResetQuotas");
    assertFails(CallStatus.NOT_FOUND, "sessionId", () -> on(id, "CloseSession"));

    List<String> lines = Files.readAllLines(log);
    assertThat(lines.subList(before, lines.size()))
        .allSatisfy(line -> assertThat(line).contains("\"local\"").doesNotContain("hunter2"))
        .satisfiesExactly(
            line -> assertThat(line).contains("ClearEnvironment", "KEY", id.sessionId(), user),
            line -> assertThat(line).contains("InterruptSession", id.sessionId()),
            line -> assertThat(line).contains("CloseSession", id.sessionId()),
            line -> assertThat(line).contains("UpdateLimits", "maxVariables"),
            line -> assertThat(line).contains("ResetLimits"),
            line -> assertThat(line).contains("UpdateQuotas", "maxQuerySeconds", "70", user),
            line -> assertThat(line).contains("ResetQuotas", "default"),
            line -> assertThat(line).contains("refused", "no live session", id.sessionId()));
  }

  List<String> names(SessionId id) {
    return on(id, "GetEnvironment").get("variables").findValuesAsText("name");
  }

  private JsonNode call(String method, Object... namesAndValues) {
    Map<String, Object> fields = new HashMap<>();
    for (int index = 0; index < namesAndValues.length; index += 2) {
      fields.put((String) namesAndValues[index], namesAndValues[index + 1]);
    }
    return client().call(method, fields);
  }

  private JsonNode on(SessionId id, String method, Object... namesAndValues) {
    List<Object> all = new ArrayList<>(List.of("user", id.userId(), "sessionId", id.sessionId()));
    all.addAll(List.of(namesAndValues));
    return call(method, all.toArray());
  }

  private List<String> listed(Object... filters) {
    return call("ListSessions", filters).findValuesAsText("sessionId");
  }

  private int running() {
    return call("ListSessions", "user", user).at("/sessions/0/runningOperations").asInt(-1);
  }

  private Instant lastAccess() {
    return Instant.parse(call("ListSessions", "user", user).findValue("lastAccessTime").asText());
  }

  private static List<String> texts(JsonNode node, String... fields) {
    return Stream.of(fields).map(field -> node.get(field).asText()).toList();
  }

  private static Limits limits(JsonNode node) {
    return new Limits(
        node.get("maxVariables").asInt(),
        node.get("maxNameLength").asInt(),
        node.get("maxTotalSizeBytes").asLong());
  }

  private static void assertFails(CallStatus kind, String field, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            Failure.class,
            failure ->
                assertThat(List.of(failure.kind, failure.field)).containsExactly(kind, field));
  }
}
