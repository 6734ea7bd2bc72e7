package dev.hearth.queries.text;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.List;
import org.apache.spark.connect.proto.PipelineCommand.StartRun;
import org.apache.spark.sql.connect.service.SessionHolder;

/** Names a pipeline's run by its tables and its storage. Clients do not send its own name. */
final class PipelineRuns {
  private PipelineRuns() {}

  static String describe(StartRun run, SessionHolder session) {
    return (run.getDry() ? "Check the pipeline" : "Run the pipeline")
        + Outline.clause(" of ", tables(run, session))
        + ", stored in "
        + run.getStorage();
  }

  private static List<String> tables(StartRun run, SessionHolder session) {
    try {
      var graph = session.dataflowGraphRegistry().getDataflowGraphOrThrow(run.getDataflowGraphId());
      return asJava(graph.toDataflowGraph().tables()).stream()
          .map(table -> table.identifier().table())
          .toList();
    } catch (Exception e) { // The graph is gone or invalid, which the run's own error says.
      return List.of();
    }
  }
}
