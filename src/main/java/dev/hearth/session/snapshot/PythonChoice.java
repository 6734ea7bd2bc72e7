package dev.hearth.session.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The Python version and packages that a session asks for.
 *
 * @param version the client's minor version, such as 3.13, or null for the server's
 * @param packages the packages conf, verbatim
 * @param wheels the path on the driver of each uploaded wheel that the conf names. The path changes
 *     with the wheel's content
 * @param confined whether a build must keep the packages' code confined
 */
public record PythonChoice(
    @Nullable String version, String packages, Map<String, String> wheels, boolean confined)
    implements Serializable {
  public static final String PACKAGES = "spark.hearth.python.packages";
  public static final PythonChoice SERVERS = new PythonChoice(null, "", Map.of(), false);

  private static final Pattern WHEEL = Pattern.compile("(?<![\\w.+!-])[\\w.+!-]++(?<=\\.whl)");

  public PythonChoice {
    wheels = Map.copyOf(wheels);
  }

  /** Never throws: an invalid choice must fail only the queries that need Python. */
  public static PythonChoice of(
      @Nullable String version,
      Map<String, String> confs,
      Function<String, Optional<Path>> upload,
      boolean confined) {
    String packages = confs.getOrDefault(PACKAGES, "");
    Map<String, String> wheels = new TreeMap<>();
    WHEEL
        .matcher(packages)
        .results()
        .map(MatchResult::group)
        .forEach(name -> upload.apply(name).ifPresent(path -> wheels.put(name, path.toString())));
    return new PythonChoice(version, packages, wheels, confined);
  }

  /** The same packages for a function that was made by another version of Python. */
  public PythonChoice forVersion(String minor) {
    return minor.equals(version) ? this : new PythonChoice(minor, packages, wheels, confined);
  }

  /** Whether an interpreter of that minor version will do, without building an environment. */
  public boolean isMetBy(String ownVersion) {
    return packages.isBlank() && (version == null || version.equals(ownVersion));
  }

  /** A short key that is equal for equal choices. */
  public String digest() {
    return packages.isEmpty()
        ? String.valueOf(version)
        : version + "/" + Hashing.sha256().hashString(packages + new TreeMap<>(wheels), UTF_8);
  }

  /** Hides the package list, which may hold a URL with a password. */
  @Override
  public String toString() {
    return "PythonChoice[" + digest() + "]";
  }
}
