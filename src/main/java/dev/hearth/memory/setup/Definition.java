package dev.hearth.memory.setup;

import dev.hearth.session.RequestScope.Request;
import dev.hearth.spark.CompressedPlans;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.Relation;

/**
 * Something that a request asks its session to keep, such as a function, with its size in the
 * request. Views and cached frames are not among these, because they are measured once Spark has
 * planned them.
 */
record Definition(String what, long bytes) {
  private static final Pattern DEFINITION =
      Pattern.compile(
          "(?is)(?:\\s++|--[^\\n]*+|/\\*.*?\\*/)*+"
              + "(?:DECLARE|SET\\b[^=]*+=|CREATE\\s++(?:OR\\s++REPLACE\\s++)?TEMPORARY\\s++FUNCTION)");

  static Optional<Definition> in(Request request) {
    if (request.message() instanceof ConfigRequest config && config.getOperation().hasSet()) {
      return Optional.of(new Definition("setting", config.getSerializedSize()));
    }
    if (request.message() instanceof ExecutePlanRequest execute) {
      Command command = CompressedPlans.unpacked(execute, request.session().holder()).getCommand();
      return nameOf(command).map(what -> new Definition(what, command.getSerializedSize()));
    }
    return Optional.empty();
  }

  private static Optional<String> nameOf(Command command) {
    return switch (command.getCommandTypeCase()) {
      case REGISTER_FUNCTION, REGISTER_TABLE_FUNCTION -> Optional.of("function");
      case REGISTER_DATA_SOURCE -> Optional.of("data source");
      case CHECKPOINT_COMMAND -> Optional.of("checkpoint");
      case WRITE_STREAM_OPERATION_START -> Optional.of("stream");
      case SQL_COMMAND ->
          Optional.of("definition")
              .filter(
                  any -> DEFINITION.matcher(text(command.getSqlCommand().getInput())).lookingAt());
      default -> Optional.empty();
    };
  }

  private static String text(Relation sql) {
    return (sql.hasWithRelations() ? sql.getWithRelations().getRoot() : sql).getSql().getQuery();
  }
}
