package dev.hearth.queries;

import static dev.hearth.workers.WorkerRequests.ADA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hearth.queries.QueryFacts.Kind;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.secrecy.setup.SessionSecrets;
import dev.hearth.variables.Variables;
import dev.hearth.workers.output.OutputLine;
import java.lang.ref.WeakReference;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryHistoryTest {
  private final UsageByUser usage = new UsageByUser();
  private final QueryHistory history = new QueryHistory(usage, Settings.on());
  private final SessionSecrets secrets = new SessionSecrets(name -> false);

  @Test
  void aThousandThatEndedWaitForTheDiskWithinTheirBoundsBesideAllThatRun() {
    String huge = "x".repeat(100_000);
    TrackedQuery running = begin(Kind.STREAM, "stream");
    List<TrackedQuery> ended = new ArrayList<>();
    for (int count = 0; count < 1_005; count++) {
      TrackedQuery query = begin(Kind.EXECUTION, huge);
      query.setPlan(huge);
      history.print(ADA, new OutputLine(Instant.EPOCH, "stdout", huge + "end", null, query.id()));
      history.end(query, State.FAILED, "start " + huge.substring(90_000) + " end");
      ended.add(query);
    }

    assertThat(history.listed()).hasSize(1_001).contains(running).doesNotContain(ended.get(4));
    QueryTexts newest = ended.get(1_004).facts().texts();
    assertThat(newest.plan()).hasSize(16_000);
    assertThat(newest.text()).hasSize(2_000);
    assertThat(newest.errorText()).startsWith("start").endsWith("end").hasSizeLessThan(4_001);
    assertThat(newest.output()).endsWith("end").hasSizeLessThan(4_097);
    assertThat(history.endedAs(State.FAILED)).isEqualTo(1_005);
    assertThat(usage.entries().get(0).queries()).isEqualTo(1_006);
  }

  @ParameterizedTest
  @CsvSource({"FAILED, 6", "CANCELLED, 6", "FINISHED, 0"})
  void aQueryThatIsCutShortKeepsTheCountOfItsUndoneTasks(State outcome, long undone) {
    TrackedQuery query = begin(Kind.EXECUTION, "ten tasks");
    query.addTasks(10);
    history.charge(query, new Cost(3, 0, 0, 0));
    history.end(query, outcome, null);
    history.charge(query, new Cost(1, 0, 0, 0));

    assertThat(query.facts().tasksUndone()).isEqualTo(undone);
  }

  @Test
  void aSchemaRequestThatDoesNoWorkLeavesNoTrace() {
    TrackedQuery query = begin(Kind.SCHEMA, "schema");
    history.end(query, State.FINISHED, null);

    assertThat(history.find(query.id())).isEmpty();
    assertThat(usage.entries()).isEmpty();
  }

  @Test
  void aHistoryThatIsTurnedOffListsNothingAndStillFindsWhatRuns() {
    QueryHistory off = new QueryHistory(usage, Settings.off());
    TrackedQuery query = new TrackedQuery(ADA, Kind.EXECUTION, secrets, () -> "text");
    off.begin(query);
    off.charge(query, new Cost(1, 1, 1, 1));

    assertThat(off.runningIn(ADA)).containsExactly(query);
    assertThat(off.listed()).isEmpty();
    assertThat(usage.entries()).isEmpty();
  }

  @Test
  void aCancelThatComesBeforeTheWorkCanBeStoppedIsNotLost() {
    TrackedQuery query = begin(Kind.EXECUTION, "early");
    AtomicInteger stops = new AtomicInteger();

    assertThat(query.cancel()).isTrue();
    query.stopWith(stops::incrementAndGet);

    assertThat(stops).hasValue(1);
  }

  @Test
  void anEndedQueryLetsGoOfItsRequestAndLeavesMemoryOnceItIsSaved() {
    List<WeakReference<?>> held = new ArrayList<>();
    TrackedQuery query = endedWithARequest(held);
    secrets.learn(Variables.of(Map.of("KEY", "set-afterwards")));
    List<QueryFacts> saved = new ArrayList<>();

    await()
        .until(
            () -> {
              System.gc();
              return held.stream().allMatch(reference -> reference.get() == null);
            });
    await().until(() -> history.saveChanges(saved::addAll) == 0 && history.listed().count() == 0);
    assertThat(saved).containsExactly(query.facts());
    assertThat(saved.get(0).texts().text()).isEqualTo("SELECT '********'");
  }

  private TrackedQuery endedWithARequest(List<WeakReference<?>> held) {
    StringBuilder request = new StringBuilder("SELECT 'set-afterwards'");
    held.add(new WeakReference<>(request));
    TrackedQuery query = new TrackedQuery(ADA, Kind.EXECUTION, secrets, request::toString);
    query.stopWith(request::reverse);
    query.idleWhen(request::isEmpty);
    history.begin(query);
    history.end(query, State.FINISHED, null);
    return query;
  }

  private TrackedQuery begin(Kind kind, String text) {
    TrackedQuery query = new TrackedQuery(ADA, kind, secrets, () -> text);
    history.begin(query);
    return query;
  }
}
