package dev.hearth.streams;

import dev.hearth.common.ErrorCondition;
import dev.hearth.common.SafeText;
import dev.hearth.common.SessionId;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.WriteStreamOperationStart;
import org.apache.spark.sql.internal.SQLConf;
import org.sparkproject.connect.protobuf.CodedInputStream;

/** Checks the request that starts a kept stream, and gives the form in which it is stored. */
final class StartRequest {
  static final String ENTRY = "request";
  private static final String OPTION = "hearth.keepRunning";

  /** A name has to fit into a URL's path and a metric's label. */
  private static final Pattern NAME = Pattern.compile("(?!\\.+$)[^/\\\\\\p{C}]{1,128}");

  private StartRequest() {}

  static boolean asksToKeep(WriteStreamOperationStart start) {
    String value = option(start, OPTION).orElse("false");
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw invalid(
          "The option %s must be true or false, not '%s'."
              .formatted(OPTION, SafeText.cut(value, 64)));
    }
    return Boolean.parseBoolean(value);
  }

  /** Returns the stream's name, or refuses a stream that could not be started again. */
  static String check(WriteStreamOperationStart start, SQLConf conf) {
    String name =
        start.getQueryName().isEmpty()
            ? option(start, "queryName").orElse("")
            : start.getQueryName();
    if (name.isEmpty()) {
      throw invalid("A kept stream needs a name. Add .queryName(...) to its writer.");
    }
    if (!NAME.matcher(name).matches()) {
      throw invalid(
          "A kept stream's name has at most 128 characters, none of them a slash or a control"
              + " character, and not only dots.");
    }
    if (option(start, "checkpointLocation").isEmpty() && conf.checkpointLocation().isEmpty()) {
      throw invalid(
          "A kept stream needs a checkpoint to resume from. Add the option checkpointLocation.");
    }
    if (start.getFormat().equalsIgnoreCase("memory")) {
      throw invalid("A kept stream cannot write to memory, which no session could read.");
    }
    if (start.hasContinuousCheckpointInterval()) {
      throw invalid("A kept stream is stopped between batches, so it cannot be continuous.");
    }
    return name;
  }

  /** The request as the stream's own session is to run it: as an ordinary stream's. */
  static ExecutePlanRequest forSession(ExecutePlanRequest request, SessionId session) {
    ExecutePlanRequest.Builder kept =
        request.toBuilder()
            .setSessionId(session.sessionId())
            .clearClientObservedServerSideSessionId()
            .clearOperationId()
            .clearRequestOptions();
    WriteStreamOperationStart.Builder start =
        kept.getPlanBuilder().getCommandBuilder().getWriteStreamOperationStartBuilder();
    start.getOptionsMap().keySet().stream()
        .filter(OPTION::equalsIgnoreCase)
        .toList()
        .forEach(start::removeOptions);
    return kept.build();
  }

  /** Its depth was checked when the client sent it. */
  static ExecutePlanRequest parse(byte[] stored) throws IOException {
    CodedInputStream in = CodedInputStream.newInstance(stored);
    in.setRecursionLimit(Integer.MAX_VALUE);
    return ExecutePlanRequest.parseFrom(in);
  }

  /** Never returns: write {@code throw invalid(...)}. */
  static RuntimeException invalid(String text) {
    throw SparkErrors.rethrow(SparkErrors.of(ErrorCondition.INVALID_KEPT_STREAM, text));
  }

  private static Optional<String> option(WriteStreamOperationStart start, String name) {
    return start.getOptionsMap().entrySet().stream()
        .filter(option -> option.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findFirst();
  }
}
