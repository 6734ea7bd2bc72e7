package dev.hearth.durable;

import java.util.regex.Pattern;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.command.CreateViewCommand;
import org.apache.spark.sql.execution.command.SetCommand;

/** Tells what only reads from what must not run twice. What is unknown counts as the latter. */
final class Effects {
  private static final Pattern CATALOG_READ = Pattern.compile("(LIST|GET|CURRENT|IS)_.*|.*_EXISTS");

  /** Their ids are stored later, when they run as commands. By then a full disk has some room. */
  private static final Pattern CATALOG_DROP = Pattern.compile("(DROP|TRUNCATE)_(TABLE|DATABASE)");

  private static final Pattern SQL_READ = Pattern.compile("(Show|Describe|Explain).*");

  /** How PySpark names a frame in {@code spark.sql("... {frame}")}, for that request alone. */
  private static final String VIEW_OF_ONE_QUERY = "_pyspark_connect_temp_view_";

  private Effects() {}

  /** SQL is not judged here, but by the commands that it comes to run. */
  static boolean plainIn(Plan plan) {
    if (!plan.hasCommand()) {
      // The JVM client asks for the first row of the call's result.
      Relation call =
          plan.getRoot().hasLimit() ? plan.getRoot().getLimit().getInput() : plan.getRoot();
      String kind = call.getCatalog().getCatTypeCase().name();
      return call.hasCatalog()
          && !CATALOG_READ.matcher(kind).matches()
          && !CATALOG_DROP.matcher(kind).matches();
    }
    Command command = plan.getCommand();
    return switch (command.getCommandTypeCase()) {
      case SQL_COMMAND, GET_RESOURCES_COMMAND -> false;
      // These act on what no restart keeps, and must work on a full disk.
      case STREAMING_QUERY_COMMAND,
          STREAMING_QUERY_MANAGER_COMMAND,
          STREAMING_QUERY_LISTENER_BUS_COMMAND,
          REMOVE_CACHED_REMOTE_RELATION_COMMAND ->
          false;
      case ML_COMMAND -> command.getMlCommand().hasWrite();
      default -> true;
    };
  }

  static boolean of(LogicalPlan command) {
    if (command instanceof SetCommand set) {
      return set.kv().isDefined() && set.kv().get()._2().isDefined();
    }
    if (command instanceof CreateViewCommand view) {
      return !view.name().table().startsWith(VIEW_OF_ONE_QUERY);
    }
    return !SQL_READ.matcher(command.nodeName()).matches();
  }
}
