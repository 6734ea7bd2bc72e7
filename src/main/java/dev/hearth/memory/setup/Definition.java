package dev.hearth.memory.setup;

import com.google.common.collect.ImmutableMap;
import dev.hearth.session.RequestScope.Request;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.sql.connect.service.ExecuteKey;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import scala.jdk.javaapi.OptionConverters;

/** What a request asks the server to keep after it has ended, such as a view or a function. */
record Definition(DefinitionKind kind, long sentBytes) {
  private static final String CREATE = "CREATE\\s++(?:OR\\s++REPLACE\\s++)?";

  /** How the SQL statements that define something begin. The first match wins. */
  private static final Map<DefinitionKind, Pattern> STATEMENTS =
      ImmutableMap.of(
          DefinitionKind.VIEW, statement(CREATE + "TEMP(?:ORARY)?\\s++VIEW"),
          DefinitionKind.GLOBAL_VIEW, statement(CREATE + "GLOBAL\\s"),
          DefinitionKind.FUNCTION, statement(CREATE + "TEMP(?:ORARY)?\\s++FUNCTION"),
          DefinitionKind.CACHED_FRAME, statement("CACHE\\s"),
          DefinitionKind.VARIABLE, statement("DECLARE|SET\\s++VAR(?:IABLE)?\\b"),
          DefinitionKind.SETTING, statement("SET\\b[^=]*+="));

  static Optional<Definition> in(Request request) {
    if (request.message() instanceof ConfigRequest config && config.getOperation().hasSet()) {
      return Optional.of(new Definition(DefinitionKind.SETTING, config.getSerializedSize()));
    }
    if (request.message() instanceof AnalyzePlanRequest analyze && analyze.hasPersist()) {
      return Optional.of(new Definition(DefinitionKind.CACHED_FRAME, analyze.getSerializedSize()));
    }
    if (request.message() instanceof ExecutePlanRequest execute) {
      Command command = decompressed(execute, request.session().holder()).getPlan().getCommand();
      return kindOf(command).map(kind -> new Definition(kind, command.getSerializedSize()));
    }
    return Optional.empty();
  }

  /** The heap that it takes, as far as the request shows. */
  long heapBytes() {
    return kind.copies * sentBytes;
  }

  private static Optional<DefinitionKind> kindOf(Command command) {
    return switch (command.getCommandTypeCase()) {
      case CREATE_DATAFRAME_VIEW ->
          Optional.of(
              command.getCreateDataframeView().getIsGlobal()
                  ? DefinitionKind.GLOBAL_VIEW
                  : DefinitionKind.VIEW);
      case REGISTER_FUNCTION, REGISTER_TABLE_FUNCTION -> Optional.of(DefinitionKind.FUNCTION);
      case REGISTER_DATA_SOURCE -> Optional.of(DefinitionKind.DATA_SOURCE);
      case CHECKPOINT_COMMAND -> Optional.of(DefinitionKind.CHECKPOINT);
      case WRITE_STREAM_OPERATION_START -> Optional.of(DefinitionKind.STREAM);
      case SQL_COMMAND -> kindOfSql(command.getSqlCommand().getInput());
      default -> Optional.empty();
    };
  }

  private static Optional<DefinitionKind> kindOfSql(Relation sql) {
    Relation root = sql.hasWithRelations() ? sql.getWithRelations().getRoot() : sql;
    String text = root.getSql().getQuery();
    return STATEMENTS.entrySet().stream()
        .filter(statement -> statement.getValue().matcher(text).lookingAt())
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Matches the keywords after any white space and comments. */
  private static Pattern statement(String keywords) {
    return Pattern.compile("(?is)(?:\\s++|--[^\\n]*+|/\\*.*?\\*/)*+(?:" + keywords + ")");
  }

  /** Clients compress a large plan. Spark's record of the operation has it decompressed. */
  private static ExecutePlanRequest decompressed(
      ExecutePlanRequest request, SessionHolder session) {
    if (!request.getPlan().hasCompressedOperation()) {
      return request;
    }
    ExecuteKey key =
        new ExecuteKey(session.userId(), session.sessionId(), request.getOperationId());
    return OptionConverters.toJava(
            SparkConnectService$.MODULE$.executionManager().getExecuteHolder(key))
        .map(operation -> operation.request())
        .orElse(request);
  }
}
