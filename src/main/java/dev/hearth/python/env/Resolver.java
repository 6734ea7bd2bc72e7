package dev.hearth.python.env;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hearth.common.SafeText;
import dev.hearth.python.packages.PackageList;
import dev.hearth.python.packages.Requirement;
import dev.hearth.session.snapshot.PythonChoice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Resolves requirements to locks, on the driver. A result is remembered while its environment is on
 * disk, so neither a second session nor a restart needs the package index.
 */
public final class Resolver {
  private static final List<String> VERSIONS = List.of("3.10", "3.11", "3.12", "3.13", "3.14");

  /**
   * A session's requirements in normalized form, so that equal sets share one environment.
   *
   * @param wheels the SHA-256 of each uploaded wheel, by its name
   */
  public record PackageSet(
      String python, List<Requirement> requirements, Map<String, String> wheels) {
    public String key() {
      return Lock.idOf(python, requirements, new TreeMap<>(wheels));
    }
  }

  private final EnvironmentStore store;
  private final Path index;
  private final SharedWork<Lock> resolutions = new SharedWork<>();

  public Resolver(EnvironmentStore store) throws IOException {
    this.store = store;
    this.index = store.root().resolve("resolved");
    for (Path entry : FolderTrees.children(index)) {
      if (known(entry).isEmpty()) {
        Files.delete(entry);
      }
    }
  }

  public static List<Requirement> requirementsOf(PythonChoice choice, PackageSettings settings)
      throws IOException {
    try {
      return PackageList.parse(choice.packages(), settings.allowUrls() && !choice.confined());
    } catch (IllegalArgumentException e) {
      throw new IOException(PythonChoice.PACKAGES + " is not valid. " + e.getMessage(), e);
    }
  }

  /** Empty if the server's own interpreter is all that the choice needs. */
  public static Optional<PackageSet> setOf(
      PythonChoice choice, String ownVersion, PackageSettings settings) throws IOException {
    String version = Objects.requireNonNullElse(choice.version(), ownVersion);
    List<Requirement> requirements = requirementsOf(choice, settings);
    if (!version.equals(ownVersion) && !(settings.enabled() && VERSIONS.contains(version))) {
      throw new IOException(
          "The client runs Python %s and the server %s. %s"
              .formatted(
                  SafeText.name(version),
                  ownVersion,
                  settings.enabled()
                      ? "Use a client with Python 3.10 to 3.14."
                      : "Use the server's version, or have hearth.packages.enabled turned on."));
    }
    if (requirements.isEmpty() && version.equals(ownVersion)) {
      return Optional.empty();
    }
    if (!settings.enabled()) {
      throw new IOException("hearth.packages.enabled is off. Unset " + PythonChoice.PACKAGES + ".");
    }
    Map<String, String> wheels = new TreeMap<>();
    for (Requirement one : requirements) {
      if (one.wheel() != null) {
        wheels.put(one.wheel(), EnvironmentStore.sha256(upload(choice, one.wheel())));
      }
    }
    return Optional.of(new PackageSet(version, requirements, wheels));
  }

  public static EnvironmentStore.WheelSource uploadsOf(PythonChoice choice) {
    return (name, target) -> Files.copy(upload(choice, name), target);
  }

  public Lock lock(PackageSet set, PythonChoice choice) throws IOException, InterruptedException {
    Path entry = index.resolve(set.key());
    Optional<Lock> known = known(entry);
    return known.isPresent()
        ? known.get()
        : resolutions.get(set.key(), () -> resolve(set, choice, entry));
  }

  private Lock resolve(PackageSet set, PythonChoice choice, Path entry) throws Exception {
    Map<String, Object> request =
        Map.of(
            "python", set.python(),
            "requirements", set.requirements(),
            "excluded", PackageList.PYSPARK);
    List<String> packages = new ArrayList<>();
    for (JsonNode line :
        store
            .resolve(request, set.wheels(), uploadsOf(choice), choice.confined())
            .get("packages")) {
      packages.add(line.asText());
    }
    Lock lock = new Lock(set.python(), packages, set.wheels());
    Files.createDirectories(index);
    Files.writeString(entry, lock.id());
    return lock;
  }

  private Optional<Lock> known(Path entry) throws IOException {
    return Files.exists(entry)
        ? store.installed().find(Files.readString(entry)).map(InstalledEnvironments.Built::lock)
        : Optional.empty();
  }

  private static Path upload(PythonChoice choice, String name) throws BuildFailure {
    String wheel = choice.wheels().get(name);
    if (wheel == null) {
      throw new BuildFailure(
          "The session has no upload named %s. Send it with spark.addArtifacts(path, file=True)."
              .formatted(name));
    }
    return Path.of(wheel);
  }
}
