package dev.hearth.admin.queries;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.Strings;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.QueryTexts;
import dev.hearth.scheduling.SlotUse.Tasks;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A query as the admin API shows it. A listing leaves out the plan and some details. */
@Schema(
    name = "Query",
    requiredProperties = {
      "queryId",
      "userId",
      "sessionId",
      "appName",
      "tags",
      "kind",
      "state",
      "text",
      "startTime",
      "durationMillis",
      "taskMillis",
      "inputBytes",
      "tasksDone",
      "tasksToDo"
    })
@JsonInclude(JsonInclude.Include.NON_NULL)
public record QueryView(
    String queryId,
    String userId,
    String sessionId,
    @Schema(description = "The session's spark.app.name.") String appName,
    @Schema(description = "From spark.addTag.") List<String> tags,
    @Schema(enumeration = {"execution", "stream", "schema"}) String kind,
    @Schema(enumeration = {"running", "finished", "failed", "cancelled"}) String state,
    @Schema(description = "The SQL, or a line about the DataFrame.") String text,
    Instant startTime,
    long durationMillis,
    @Schema(description = "For how long its tasks have held slots, in all.") long taskMillis,
    long inputBytes,
    long tasksDone,
    @Schema(description = "Submitted and not done, also once it has failed or been cancelled.")
        long tasksToDo,
    @Nullable String error,
    @Schema(description = "The last lines that its functions printed. For its user and for admin.")
        @Nullable String output,
    @Schema(description = "Not in a listing. Empty if there is none.") @Nullable String plan,
    @Schema(description = "Always absent: a plan is kept as long as its query.", deprecated = true)
        @Nullable Boolean planDropped,
    @Schema(description = "Not in a listing.") @Nullable Integer tasksRunning,
    @Schema(description = "Not in a listing. Of planning, and of the tasks that have succeeded.")
        @Nullable Long pythonMillis,
    @Nullable Waiting waitingFor) {

  /** What holds a running query up. */
  public record Waiting(
      @Schema(enumeration = {"environment", "client", "worker", "quota", "slot", "data"})
          String reason,
      String detail) {}

  /** The texts are those of the facts, less what the caller may not read. */
  static QueryView of(
      QueryFacts facts,
      QueryTexts texts,
      Tasks tasks,
      boolean detailed,
      @Nullable Waiting waitingFor) {
    return new QueryView(
        facts.id(),
        facts.session().userId(),
        facts.session().sessionId(),
        texts.labels().appName(),
        texts.labels().tags(),
        label(facts.kind()),
        label(facts.state()),
        texts.text(),
        facts.startTime().truncatedTo(ChronoUnit.MILLIS),
        facts.durationMillis(),
        facts.cost().taskMillis() + tasks.runningMillis(),
        facts.cost().inputBytes(),
        facts.cost().tasksDone(),
        facts.state() == QueryFacts.State.RUNNING
            ? (long) tasks.running() + tasks.waiting()
            : facts.tasksUndone(),
        texts.errorText(),
        Strings.emptyToNull(texts.output()),
        detailed ? texts.plan() : null,
        null,
        detailed ? tasks.running() : null,
        detailed ? facts.cost().pythonMillis() : null,
        waitingFor);
  }

  static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
