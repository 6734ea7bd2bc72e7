package dev.hearth.catalog.metastore;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A record's parameters. They hold any text, and keep users' keys apart from Hive's and Spark's.
 */
final class StoredParameters {
  /** Spark's own Hive catalog hides the keys that begin like its own. */
  static final String OURS = "spark.sql.hearth.";

  private static final String VERSION = OURS + "version";
  private static final String USERS = OURS + "user.";
  private static final String OVERFLOW = OURS + "overflow";
  private static final int MAX_KEY = 180;
  private static final int MAX_VALUE = 4000;
  private static final Set<String> HIVES =
      Set.of(
          "COLUMN_STATS_ACCURATE",
          "EXTERNAL",
          "collation",
          "comment",
          "numFiles",
          "numPartitions",
          "numRows",
          "path",
          "rawDataSize",
          "serialization.format",
          "totalSize",
          "transient_lastDdlTime");
  private static final JsonMapper JSON = new JsonMapper();

  private final Map<String, String> values = new LinkedHashMap<>();

  private StoredParameters() {}

  static StoredParameters of(scala.collection.Map<String, String> users) {
    StoredParameters parameters = new StoredParameters();
    CollectionConverters.asJava(users)
        .forEach((key, value) -> parameters.put(isReserved(key) ? USERS + key : key, value));
    return parameters;
  }

  static StoredParameters read(@Nullable Map<String, String> stored) {
    StoredParameters parameters = new StoredParameters();
    parameters.values.putAll(stored == null ? Map.of() : stored);
    if (!parameters.values.getOrDefault(VERSION, "1").equals("1")) {
      throw new IllegalStateException("A newer release of Hearth has written this record.");
    }
    String overflow = parameters.getLong(OVERFLOW);
    try {
      if (overflow != null) {
        parameters.values.putAll(
            JSON.readValue(overflow, new TypeReference<Map<String, String>>() {}));
      }
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
    return parameters;
  }

  /** As the metastore can hold them. What fits no column is one JSON text, in parts. */
  Map<String, String> write() {
    StoredParameters stored = new StoredParameters();
    Map<String, String> overflow = new HashMap<>();
    values.forEach((key, value) -> (fits(key, value) ? stored.values : overflow).put(key, value));
    if (!overflow.isEmpty()) {
      stored.putLong(OVERFLOW, JSON.valueToTree(overflow).toString());
    }
    return stored.values;
  }

  StoredParameters withVersion() {
    return put(VERSION, "1");
  }

  scala.collection.immutable.Map<String, String> users() {
    Map<String, String> users = new LinkedHashMap<>();
    values.forEach(
        (key, value) -> {
          if (key.startsWith(USERS)) {
            users.put(key.substring(USERS.length()), value);
          } else if (!isReserved(key)) {
            users.put(key, value);
          }
        });
    return toScala(users);
  }

  /** The entries under a prefix, without it. */
  Map<String, String> under(String prefix) {
    Map<String, String> found = new HashMap<>();
    values.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            found.put(key.substring(prefix.length()), value);
          }
        });
    return found;
  }

  @CanIgnoreReturnValue
  StoredParameters put(String key, String value) {
    values.put(key, value);
    return this;
  }

  void put(String key, scala.Option<?> value) {
    value.foreach(present -> put(key, present.toString()));
  }

  @Nullable String get(String key) {
    return values.get(key);
  }

  String get(String key, String otherwise) {
    return values.getOrDefault(key, otherwise);
  }

  /** In numbered parts, as Spark stores a schema. */
  void putLong(String key, String text) {
    List<String> parts = Splitter.fixedLength(MAX_VALUE).splitToList(text);
    put(key + ".numParts", String.valueOf(parts.size()));
    for (int index = 0; index < parts.size(); index++) {
      put(key + ".part." + index, parts.get(index));
    }
  }

  @Nullable String getLong(String key) {
    String count = get(key + ".numParts");
    return count == null ? get(key) : String.join("", numbered(key + ".part.", count));
  }

  List<String> numbered(String prefix, String count) {
    return IntStream.range(0, Integer.parseInt(count))
        .mapToObj(index -> Objects.requireNonNull(get(prefix + index), prefix + index))
        .toList();
  }

  static <V> scala.collection.immutable.Map<String, V> toScala(Map<String, V> map) {
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(map));
  }

  /** Derby takes two keys that differ only in their last spaces for one. */
  private static boolean fits(String key, @Nullable String value) {
    return key.length() <= MAX_KEY
        && !key.endsWith(" ")
        && value != null
        && value.length() <= MAX_VALUE;
  }

  private static boolean isReserved(String key) {
    return key.startsWith("spark.sql.") || HIVES.contains(key);
  }
}
