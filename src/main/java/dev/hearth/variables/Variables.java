package dev.hearth.variables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.SafeText;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/** The environment variables that a session gives its Python workers. Immutable, not validated. */
public final class Variables implements Serializable {
  /** A conf whose key starts with this is a variable, named by the rest of the key. */
  public static final String PREFIX = "spark.pythonWorkerEnv.";

  public static final Variables EMPTY = of(Map.of());

  private static final long serialVersionUID = 1L;

  private final TreeMap<String, String> variables;
  private final long totalSizeBytes;
  private final String digest;

  private Variables(SortedMap<String, String> variables) {
    MessageDigest hash = DigestUtils.getSha256Digest();
    long size = 0;
    for (Map.Entry<String, String> variable : variables.entrySet()) {
      size += feed(hash, variable.getKey()) + feed(hash, variable.getValue());
    }
    this.variables = new TreeMap<>(variables);
    this.totalSizeBytes = size;
    this.digest = HexFormat.of().formatHex(hash.digest());
  }

  /** From values by name. */
  public static Variables of(Map<String, String> variables) {
    return new Variables(new TreeMap<>(variables));
  }

  /** From a session's confs. The caller holds whatever lock guards them. */
  public static Variables fromConfs(Map<String, String> confs) {
    TreeMap<String, String> variables = new TreeMap<>();
    confs.forEach(
        (key, value) -> {
          if (isVariable(key)) {
            variables.put(key.substring(PREFIX.length()), value);
          }
        });
    return new Variables(variables);
  }

  /** Whether a conf's key names a variable. */
  public static boolean isVariable(String key) {
    return key.startsWith(PREFIX);
  }

  /** Any conf's key, shortened and escaped for an error message. */
  public static String shownKey(String key) {
    return isVariable(key)
        ? PREFIX + SafeText.name(key.substring(PREFIX.length()))
        : SafeText.cut(key, 200);
  }

  /** What one variable counts for against the size limit. */
  public static long sizeBytes(String name, String value) {
    return (long) name.getBytes(UTF_8).length + value.getBytes(UTF_8).length;
  }

  /** This environment with one variable added or replaced. */
  public Variables with(String name, String value) {
    TreeMap<String, String> changed = new TreeMap<>(variables);
    changed.put(name, value);
    return new Variables(changed);
  }

  /** The values by name, read-only. */
  public SortedMap<String, String> variables() {
    return Collections.unmodifiableSortedMap(variables);
  }

  public long totalSizeBytes() {
    return totalSizeBytes;
  }

  /**
   * A hash of all names and values, for use in cache keys. Never show it: it is not keyed, so a
   * short value can be guessed from it.
   */
  public String digest() {
    return digest;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Variables that && digest.equals(that.digest);
  }

  @Override
  public int hashCode() {
    return digest.hashCode();
  }

  @Override
  public String toString() {
    return "Environment[" + variables.size() + " variables, " + totalSizeBytes + " bytes]";
  }

  private static long feed(MessageDigest hash, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    hash.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
    hash.update(bytes);
    return bytes.length;
  }
}
