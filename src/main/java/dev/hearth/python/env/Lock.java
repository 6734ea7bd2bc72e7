package dev.hearth.python.env;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.hearth.secrecy.UrlCredentials;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The pinned packages that a session's requirements resolved to. It names no index.
 *
 * @param python the minor version
 * @param packages each as NAME==VERSION, NAME @ URL or an uploaded wheel's name, and then any
 *     hashes that the session gave
 * @param wheels the SHA-256 of each uploaded wheel, by its name
 */
public record Lock(String python, List<String> packages, Map<String, String> wheels)
    implements Serializable {
  public Lock {
    packages = List.copyOf(packages);
    wheels = Map.copyOf(wheels);
  }

  /** Names the environment, on every machine. */
  public String id() {
    return idOf(python, packages, new TreeMap<>(wheels));
  }

  /** The packages without hashes and URL credentials, for the admin API. */
  public List<String> shown() {
    return packages.stream()
        .map(line -> UrlCredentials.hiddenIn(line.replaceFirst(" --hash=.*", "")))
        .toList();
  }

  /** An id of the same form for any other content. */
  public static String idOf(Object... parts) {
    return Hashing.sha256()
        .hashString(List.of(parts).toString(), UTF_8)
        .toString()
        .substring(0, 24);
  }
}
