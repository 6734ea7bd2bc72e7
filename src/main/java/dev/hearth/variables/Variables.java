package dev.hearth.variables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.SafeText;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.codec.digest.DigestUtils;

/** The environment variables that a session gives its Python workers. Immutable, not validated. */
public final class Variables implements Serializable {
  /** A conf whose key starts with this is a variable, named by the rest of the key. */
  public static final String PREFIX = "spark.pythonWorkerEnv.";

  /** The same for a variable that comes from a secret. The conf's value is the secret's name. */
  public static final String FROM_SECRET = "spark.hearth.python.envFrom.";

  public static final Variables EMPTY = of(Map.of());

  private static final long serialVersionUID = 1L;

  private final TreeMap<String, String> variables;
  private final TreeMap<String, String> secrets;
  private final TreeSet<String> setTwice;
  private final long totalSizeBytes;
  private final String digest;

  private Variables(
      Map<String, String> variables, Map<String, String> secrets, Set<String> setTwice) {
    this.variables = new TreeMap<>(variables);
    this.secrets = new TreeMap<>(secrets);
    this.secrets.keySet().retainAll(variables.keySet());
    this.setTwice = new TreeSet<>(setTwice);
    MessageDigest hash = DigestUtils.getSha256Digest();
    long size = 0;
    for (Map.Entry<String, String> variable : this.variables.entrySet()) {
      String name = variable.getKey();
      size += feed(hash, name) + feed(hash, variable.getValue());
      String secret = secrets.get(name);
      var unused = feed(hash, secret == null ? "" : setTwice.contains(name) + secret);
    }
    this.totalSizeBytes = size;
    this.digest = HexFormat.of().formatHex(hash.digest());
  }

  /** From values by name. */
  public static Variables of(Map<String, String> variables) {
    return new Variables(variables, Map.of(), Set.of());
  }

  /**
   * From a session's confs. The caller holds whatever lock guards them. A variable that comes from
   * a secret is empty: only a request's snapshot gets its value.
   */
  public static Variables fromConfs(Map<String, String> confs) {
    Map<String, String> variables = new HashMap<>();
    Map<String, String> secrets = new HashMap<>();
    confs.forEach(
        (key, value) -> {
          if (isVariable(key)) {
            variables.put(key.substring(PREFIX.length()), value);
          } else if (namesSecret(key)) {
            secrets.put(key.substring(FROM_SECRET.length()), value);
          }
        });
    Set<String> setTwice = new HashSet<>(secrets.keySet());
    setTwice.retainAll(variables.keySet());
    secrets.keySet().forEach(name -> variables.putIfAbsent(name, ""));
    return new Variables(variables, secrets, setTwice);
  }

  /** Whether a conf holds a variable's value. */
  public static boolean isVariable(String key) {
    return key.startsWith(PREFIX);
  }

  /** Whether a conf holds the name of a variable's secret. */
  public static boolean namesSecret(String key) {
    return key.startsWith(FROM_SECRET);
  }

  /** Any conf's key, shortened and escaped for an error message. */
  public static String shownKey(String key) {
    String prefix = namesSecret(key) ? FROM_SECRET : PREFIX;
    return key.startsWith(prefix)
        ? prefix + SafeText.name(key.substring(prefix.length()))
        : SafeText.cut(key, 200);
  }

  /** What one variable counts for against the size limit. */
  public static long sizeBytes(String name, String value) {
    return (long) name.getBytes(UTF_8).length + value.getBytes(UTF_8).length;
  }

  /** Stands for one value of a secret, and is no variable's name. Never show it. */
  public static String mark(String secret, String value) {
    return secret + "=" + DigestUtils.sha256Hex(value);
  }

  /** These values in place of the present ones. A name that came from a secret still does. */
  public Variables withValues(Map<String, String> values) {
    return new Variables(values, secrets, setTwice);
  }

  /** The values by name, read-only. */
  public SortedMap<String, String> variables() {
    return Collections.unmodifiableSortedMap(variables);
  }

  /** The name of the secret, for each variable that comes from one. */
  public SortedMap<String, String> secrets() {
    return Collections.unmodifiableSortedMap(secrets);
  }

  /** The keys of the confs that set this variable. More than one is an error. */
  public List<String> keysOf(String name) {
    return setTwice.contains(name)
        ? List.of(PREFIX + name, FROM_SECRET + name)
        : List.of(prefixOf(name) + name);
  }

  String prefixOf(String name) {
    return secrets.containsKey(name) ? FROM_SECRET : PREFIX;
  }

  /** The secrets' names, by the {@link #mark}s of their values. */
  public Map<String, String> secretsByMark() {
    Map<String, String> marked = new HashMap<>();
    secrets.forEach(
        (name, secret) -> marked.put(mark(secret, variables.getOrDefault(name, "")), secret));
    return marked;
  }

  /** What can be taken from a process that has these variables: their names, and the marks. */
  public Set<String> revocable() {
    Set<String> all = new HashSet<>(variables.keySet());
    all.addAll(secretsByMark().keySet());
    return all;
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
