package dev.hearth.queries.text;

import dev.hearth.spark.CompressedPlans;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.sparkproject.connect.protobuf.Message;

/**
 * Recognises the executions that a client sends before or after its user's query, and which may do
 * no work of their own.
 */
public final class Errands {
  private Errands() {}

  public static boolean mayBeOne(Message request, SessionHolder session) {
    if (!(request instanceof ExecutePlanRequest execute)) {
      return false;
    }
    Plan plan = CompressedPlans.unpacked(execute, session);
    return plan.hasCommand() ? mayBeOne(plan.getCommand()) : returnsItsInput(plan.getRoot());
  }

  private static boolean mayBeOne(Command command) {
    return switch (command.getCommandTypeCase()) {
      // spark.sql() runs a command, but only analyzes a SELECT, which the client then sends again.
      case SQL_COMMAND -> true;
      // Clients free these as they collect garbage and when they exit.
      case REMOVE_CACHED_REMOTE_RELATION_COMMAND -> true;
      case ML_COMMAND ->
          command.getMlCommand().hasCleanCache() || command.getMlCommand().hasDelete();
      // The others define what a run will do.
      case PIPELINE_COMMAND -> !command.getPipelineCommand().hasStartRun();
      default -> false;
    };
  }

  /** To read the result of a SQL command, the client sends its rows back to the server. */
  private static boolean returnsItsInput(Relation relation) {
    return switch (relation.getRelTypeCase()) {
      case LOCAL_RELATION -> true;
      case LIMIT -> relation.getLimit().getInput().hasLocalRelation();
      case SHOW_STRING -> relation.getShowString().getInput().hasLocalRelation();
      case HTML_STRING -> relation.getHtmlString().getInput().hasLocalRelation();
      default -> false;
    };
  }
}
