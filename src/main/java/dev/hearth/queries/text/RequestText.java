package dev.hearth.queries.text;

import static dev.hearth.queries.text.Outline.words;

import dev.hearth.spark.CompressedPlans;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.connect.proto.SqlCommand;
import org.apache.spark.connect.proto.WriteOperation;
import org.apache.spark.connect.proto.WriteStreamOperationStart;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;
import org.apache.spark.util.Utils$;
import org.sparkproject.connect.protobuf.Message;
import scala.jdk.javaapi.OptionConverters;

/**
 * The text that the history shows for a request: its SQL, or a one-line summary. It needs no
 * analysis, so it also works for a request that failed.
 */
public final class RequestText {
  private static final String START = "Start a stream";

  /** Bounds the time spent redacting a huge statement. The history keeps far less. */
  private static final int MAX_LENGTH = 100_000;

  private RequestText() {}

  /**
   * The request's text after Spark's redaction, which also hides the value in a SET of a variable.
   */
  public static String of(Message request, SessionHolder session) {
    String text =
        request instanceof AnalyzePlanRequest analyze
            ? StringUtils.capitalize(words(analyze.getAnalyzeCase()))
                + " of a DataFrame"
                + Outline.of(analyze)
            : of(CompressedPlans.unpacked((ExecutePlanRequest) request, session), session);
    return Utils.redact(
        session.session().sessionState().conf().stringRedactionPattern(),
        StringUtils.left(text, MAX_LENGTH));
  }

  /**
   * Redacts an error, which may quote its statement. This applies only the operator's pattern,
   * because {@link Utils#redact} would also drop everything after a variable's name.
   */
  public static String redactError(String error, SQLConf conf) {
    return OptionConverters.toJava(conf.stringRedactionPattern())
        .map(pattern -> pattern.replaceAllIn(error, Utils$.MODULE$.REDACTION_REPLACEMENT_TEXT()))
        .orElse(error);
  }

  /** A stream's text, from that of the request which started it. */
  public static String ofStream(String request) {
    return request.startsWith(START)
        ? "Stream" + request.substring(START.length())
        : "Stream of: " + request;
  }

  private static String of(Plan plan, SessionHolder session) {
    if (plan.getCommand().getPipelineCommand().hasStartRun()) {
      return PipelineRuns.describe(plan.getCommand().getPipelineCommand().getStartRun(), session);
    }
    return plan.hasCommand() ? of(plan.getCommand()) : of(plan.getRoot());
  }

  private static String of(Relation relation) {
    if (relation.hasCatalog()) {
      return "Catalog: " + words(relation.getCatalog().getCatTypeCase());
    }
    return sqlOf(relation).orElseGet(() -> "DataFrame" + Outline.of(relation));
  }

  private static Optional<String> sqlOf(Relation relation) {
    return switch (relation.getRelTypeCase()) {
      case SQL -> Optional.of(relation.getSql().getQuery());
      case WITH_RELATIONS -> sqlOf(relation.getWithRelations().getRoot());
      case SHOW_STRING -> sqlOf(relation.getShowString().getInput());
      case HTML_STRING -> sqlOf(relation.getHtmlString().getInput());
      default -> Optional.empty();
    };
  }

  private static String of(Command command) {
    return switch (command.getCommandTypeCase()) {
      case SQL_COMMAND -> of(command.getSqlCommand());
      case REGISTER_FUNCTION ->
          "Register the function " + command.getRegisterFunction().getFunctionName();
      case REGISTER_TABLE_FUNCTION ->
          "Register the table function " + command.getRegisterTableFunction().getFunctionName();
      case REGISTER_DATA_SOURCE ->
          "Register the data source " + command.getRegisterDataSource().getName();
      case STREAMING_QUERY_COMMAND ->
          "Ask a stream: " + words(command.getStreamingQueryCommand().getCommandCase());
      default -> {
        String frame = Outline.of(command);
        yield action(command) + (frame.isEmpty() ? "" : " from a DataFrame" + frame);
      }
    };
  }

  @SuppressWarnings("deprecation") // Older clients send the statement in this field.
  private static String of(SqlCommand command) {
    return command.hasInput() ? of(command.getInput()) : command.getSql();
  }

  private static String action(Command command) {
    return switch (command.getCommandTypeCase()) {
      case WRITE_OPERATION -> "Write " + target(command.getWriteOperation());
      case WRITE_OPERATION_V2 -> "Write table " + command.getWriteOperationV2().getTableName();
      case MERGE_INTO_TABLE_COMMAND ->
          "Merge into " + command.getMergeIntoTableCommand().getTargetTableName();
      case CREATE_DATAFRAME_VIEW -> "Create the view " + command.getCreateDataframeView().getName();
      case WRITE_STREAM_OPERATION_START -> START + sink(command.getWriteStreamOperationStart());
      case ML_COMMAND -> "ML: " + words(command.getMlCommand().getCommandCase());
      case PIPELINE_COMMAND ->
          "Pipeline: " + words(command.getPipelineCommand().getCommandTypeCase());
      default -> StringUtils.capitalize(words(command.getCommandTypeCase()));
    };
  }

  private static String target(WriteOperation write) {
    return write.hasTable()
        ? "table " + write.getTable().getTableName()
        : (write.getSource() + " " + write.getPath()).strip();
  }

  private static String sink(WriteStreamOperationStart start) {
    String sink;
    if (start.hasForeachBatch() || start.hasForeachWriter()) {
      sink = start.hasForeachBatch() ? "foreachBatch" : "foreach";
    } else if (start.hasTableName()) {
      sink = "table " + start.getTableName();
    } else {
      sink = (start.getFormat() + " " + start.getPath()).strip();
    }
    return (start.getQueryName().isEmpty() ? "" : " named " + start.getQueryName()) + " to " + sink;
  }
}
