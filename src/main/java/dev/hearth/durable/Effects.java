package dev.hearth.durable;

import java.util.regex.Pattern;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.command.CreateViewCommand;
import org.apache.spark.sql.execution.command.SetCommand;

/**
 * Decides whether a request has side effects, and so must not run twice. Anything unknown is
 * assumed to have them.
 */
final class Effects {
  private static final Pattern CATALOG_READ = Pattern.compile("(LIST|GET|CURRENT|IS)_.*|.*_EXISTS");

  /**
   * Catalog calls that drop data. Their ids are stored only when they run as Catalyst commands,
   * because by then the disk reserve has been released and a full disk has room for the id.
   */
  private static final Pattern CATALOG_DROP = Pattern.compile("(DROP|TRUNCATE)_(TABLE|DATABASE)");

  private static final Pattern SQL_READ = Pattern.compile("(Show|Describe|Explain).*");

  /**
   * The prefix of the view that PySpark creates for {@code spark.sql("... {frame}")}. It lasts for
   * one request.
   */
  private static final String VIEW_OF_ONE_QUERY = "_pyspark_connect_temp_view_";

  private Effects() {}

  /**
   * Whether the Connect plan itself shows a side effect. SQL is judged later, for each Catalyst
   * command that it runs.
   */
  static boolean plainIn(Plan plan) {
    if (!plan.hasCommand()) {
      // The JVM client wraps a catalog call in a limit, to take its first row.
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
      // These only affect state that a restart loses anyway, and they must work on a full disk.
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
