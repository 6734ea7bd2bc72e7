package dev.hearth.durable.parts;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.sparkproject.connect.protobuf.Message;

/** Looks into what clients send. */
public final class Messages {
  private Messages() {}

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
