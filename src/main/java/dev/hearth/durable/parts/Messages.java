package dev.hearth.durable.parts;

import dev.hearth.session.RequestScope.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.sql.connect.service.ExecuteKey;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Message;
import scala.jdk.javaapi.OptionConverters;

/** Looks into what clients send. */
public final class Messages {
  private Messages() {}

  /** Spark has decompressed a large plan by now, and its operation holds the result. */
  public static @Nullable Message unpacked(Request request) {
    if (request.message() instanceof ExecutePlanRequest execute
        && execute.getPlan().hasCompressedOperation()) {
      SessionHolder holder = request.session().holder();
      ExecuteKey key =
          new ExecuteKey(holder.userId(), holder.sessionId(), execute.getOperationId());
      return OptionConverters.toJava(
              SparkConnectService$.MODULE$.executionManager().getExecuteHolder(key))
          .map(operation -> operation.request())
          .orElse(execute);
    }
    return request.message();
  }

  /** Every message and every value in a message, parents first. */
  public static List<Object> contents(Message root) {
    List<Object> found = new ArrayList<>(List.of(root));
    for (int next = 0; next < found.size(); next++) {
      if (found.get(next) instanceof Message message
          && !(message instanceof org.apache.spark.connect.proto.Origin)) {
        found.addAll(message.getAllFields().values());
      } else if (found.get(next) instanceof List<?> repeated) {
        found.addAll(repeated);
      }
    }
    return found;
  }

  /** All the strings among some contents, in lower case. A name that they use is part of this. */
  public static String text(List<Object> contents) {
    return contents.stream()
        .filter(String.class::isInstance)
        .map(string -> string.toString().toLowerCase(Locale.ROOT))
        .collect(Collectors.joining("\n"));
  }
}
