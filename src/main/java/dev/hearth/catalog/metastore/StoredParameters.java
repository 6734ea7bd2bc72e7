package dev.hearth.catalog.metastore;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Splitter;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lets a record's parameters hold any text. The entries that fit no column of the metastore are
 * stored together as one JSON text, in numbered parts.
 */
public final class StoredParameters {
  /** Begins the keys that are Hearth's own. Users never see them. */
  public static final String OURS = "spark.sql.hearth.";

  /** Version 1 put this before a user's key that Hive or Spark also uses. */
  private static final String USERS = OURS + "user.";

  private static final String PART = OURS + "overflow.part.";
  private static final String PARTS = OURS + "overflow.numParts";
  private static final int MAX_KEY = 180;
  private static final int MAX_VALUE = 4000;
  private static final JsonMapper JSON = new JsonMapper();

  private StoredParameters() {}

  static Map<String, String> encode(@Nullable Map<String, String> parameters) {
    Map<String, String> stored = new HashMap<>();
    Map<String, String> overflow = new HashMap<>();
    if (parameters != null) {
      parameters.forEach((key, value) -> (fits(key, value) ? stored : overflow).put(key, value));
    }
    if (!overflow.isEmpty()) {
      List<String> parts =
          Splitter.fixedLength(MAX_VALUE).splitToList(JSON.valueToTree(overflow).toString());
      stored.put(PARTS, String.valueOf(parts.size()));
      for (int index = 0; index < parts.size(); index++) {
        stored.put(PART + index, parts.get(index));
      }
    }
    return stored;
  }

  /**
   * Reads the parameters back as Spark gave them.
   *
   * @param reserved the keys that a user's entry cannot have in this kind of record. Such an entry
   *     of version 1 gets {@code hearth.} before its key
   */
  public static Map<String, String> decode(
      @Nullable Map<String, String> stored, Predicate<String> reserved) {
    Map<String, String> parameters = stored == null ? new HashMap<>() : new HashMap<>(stored);
    String parts = parameters.remove(PARTS);
    if (parts != null) {
      StringBuilder json = new StringBuilder();
      for (int index = 0; index < Integer.parseInt(parts); index++) {
        json.append(parameters.remove(PART + index));
      }
      try {
        parameters.putAll(
            JSON.readValue(json.toString(), new TypeReference<Map<String, String>>() {}));
      } catch (JsonProcessingException e) {
        throw new UncheckedIOException(e);
      }
    }
    for (String key : List.copyOf(parameters.keySet())) {
      if (key.startsWith(USERS)) {
        String users = key.substring(USERS.length());
        parameters.put(reserved.test(users) ? "hearth." + users : users, parameters.remove(key));
      }
    }
    return parameters;
  }

  /** Derby takes two keys that differ only in their last spaces for one. */
  private static boolean fits(String key, @Nullable String value) {
    return key.length() <= MAX_KEY
        && !key.endsWith(" ")
        && value != null
        && value.length() <= MAX_VALUE;
  }
}
