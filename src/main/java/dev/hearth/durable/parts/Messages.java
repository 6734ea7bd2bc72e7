package dev.hearth.durable.parts;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.sparkproject.connect.protobuf.Message;

/** Searches the protobuf messages that clients send. */
public final class Messages {
  private Messages() {}

  /** All nested messages and field values of a message, parents first. */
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

  /**
   * Joins the strings among {@link #contents}, in lower case, so that they can be searched for a
   * name.
   */
  public static String text(List<Object> contents) {
    return contents.stream()
        .filter(String.class::isInstance)
        .map(string -> string.toString().toLowerCase(Locale.ROOT))
        .collect(Collectors.joining("\n"));
  }
}
