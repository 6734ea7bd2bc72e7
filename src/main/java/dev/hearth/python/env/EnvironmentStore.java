package dev.hearth.python.env;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.hearth.common.Threads;
import dev.hearth.secrecy.PrivateVariables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.spark.package$;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds virtual environments from locks, in a folder that only this JVM uses. */
public final class EnvironmentStore {
  private static final Logger LOG = LoggerFactory.getLogger(EnvironmentStore.class);

  /** Where the uploaded wheels of a lock come from. */
  public interface WheelSource {
    void copy(String name, Path target) throws IOException;
  }

  private final Path root;
  private final BuildTool tool;
  private final InstalledEnvironments installed;
  private final DiskCap cap;
  private final DiskUse diskUse;
  private final SharedWork<InstalledEnvironments.Built> builds = new SharedWork<>();

  /** Runs the interpreter once, to learn which packages it has. */
  public EnvironmentStore(
      String python, Path folder, PackageSettings settings, InstalledEnvironments.Reserved reserved)
      throws IOException, InterruptedException {
    root = Files.createDirectories(folder).toRealPath();
    FolderTrees.delete(root.resolve("scratch"));
    tool = new BuildTool(python, root, settings);
    installed =
        new InstalledEnvironments(
            root.resolve("environments"),
            tool.run("survey", Map.of()).get("base").asText(),
            reserved);
    cap = new DiskCap(root, installed, settings.maxDiskBytes());
    diskUse = new DiskUse(root, installed);
    tidySoon();
  }

  public InstalledEnvironments installed() {
    return installed;
  }

  public DiskUse diskUse() {
    return diskUse;
  }

  /** Returns the environment, and builds it first if needed. Concurrent callers share one build. */
  public HeldEnvironment hold(Lock lock, WheelSource wheels, boolean confined)
      throws IOException, InterruptedException {
    String id = lock.id();
    installed.hold(id);
    Optional<InstalledEnvironments.Built> built = installed.find(id);
    try {
      if (built.isEmpty()) {
        built = Optional.of(builds.get(id, () -> step(true, () -> build(lock, wheels, confined))));
      }
      return new HeldEnvironment(lock, built.get().folder(), () -> installed.release(id));
    } finally {
      if (built.isEmpty()) {
        installed.release(id);
      }
    }
  }

  /** An uploaded wheel of an environment. The driver keeps these for executors that join later. */
  public Optional<Path> wheel(String id, String name) {
    return installed
        .find(id)
        .filter(one -> one.lock().wheels().containsKey(name))
        .map(one -> one.folder().resolve("wheels").resolve(name));
  }

  Path root() {
    return root;
  }

  /** Runs the tool in a folder that is deleted afterwards. */
  JsonNode resolve(
      Map<String, Object> request, Map<String, String> hashes, WheelSource wheels, boolean confined)
      throws Exception {
    return step(
        false,
        () -> {
          Path folder = newFolder("scratch", "resolve");
          try {
            copyWheels(hashes, wheels, folder);
            return run("resolve", Map.of("folder", folder.toString(), "set", request), confined);
          } finally {
            FolderTrees.delete(folder);
          }
        });
  }

  static String sha256(Path file) throws IOException {
    return MoreFiles.asByteSource(file).hash(Hashing.sha256()).toString();
  }

  private InstalledEnvironments.Built build(Lock lock, WheelSource wheels, boolean confined)
      throws IOException, InterruptedException {
    Optional<InstalledEnvironments.Built> built = installed.find(lock.id());
    if (built.isPresent()) {
      return built.get();
    }
    // Each attempt gets a new folder, where no leftover process of an earlier one can write.
    Path folder = newFolder("environments", lock.id());
    try {
      copyWheels(lock.wheels(), wheels, folder);
      Map<String, String> variables =
          Maps.filterKeys(
              PrivateVariables.removedFrom(System.getenv()),
              name -> !confined || PrivateVariables.isHarmless(name));
      Map<String, Object> workers =
          Map.of(
              "engine",
              package$.MODULE$.SPARK_VERSION(),
              "variables",
              variables,
              "confined",
              confined);
      JsonNode answer =
          run(
              "install",
              Map.of("folder", folder.toString(), "lock", lock, "workers", workers),
              confined);
      long size = answer.get("sizeBytes").asLong();
      cap.makeRoomFor(folder, size);
      built = Optional.of(installed.add(lock, folder, size));
      LOG.info("Built the environment {} for Python {}", lock.id(), lock.python());
      if (confined) {
        compileSoon(built.get());
      }
      return built.get();
    } finally {
      if (built.isEmpty() || !built.get().folder().equals(folder)) {
        FolderTrees.delete(folder);
      }
    }
  }

  /**
   * The installer is not confined, and a source build or a wheel's URL would make it run anything.
   */
  private JsonNode run(String command, Map<String, Object> arguments, boolean confined)
      throws IOException, InterruptedException {
    Map<String, Object> request = new HashMap<>(arguments);
    if (confined) {
      request.putAll(Map.of("allowSourceBuilds", false, "allowUrls", false));
    }
    return tool.run(command, request);
  }

  /** Confined workers cannot write bytecode. Until this has, each compiles what it imports. */
  private void compileSoon(InstalledEnvironments.Built built) {
    Threads.start(
        "hearth-environment-compile",
        () -> {
          try {
            tool.run(
                "compile",
                Map.of("folder", built.folder().toString(), "python", built.lock().python()));
          } catch (IOException | InterruptedException e) {
            LOG.debug("The environment {} stays without bytecode", built.id(), e);
          }
        });
  }

  private Path newFolder(String parent, String prefix) throws IOException {
    return Files.createTempDirectory(Files.createDirectories(root.resolve(parent)), prefix + "-");
  }

  private static void copyWheels(Map<String, String> hashes, WheelSource wheels, Path folder)
      throws IOException {
    for (Map.Entry<String, String> wheel : hashes.entrySet()) {
      Path copy = Files.createDirectories(folder.resolve("wheels")).resolve(wheel.getKey());
      wheels.copy(wheel.getKey(), copy);
      if (!sha256(copy).equals(wheel.getValue())) {
        throw new BuildFailure(wheel.getKey() + " was replaced meanwhile. Run the query again.");
      }
    }
  }

  /**
   * Runs a resolution or a build, and then tidies. Tidying walks the whole store, so a successful
   * resolution leaves it to the build that follows.
   */
  private <T> T step(boolean isLast, Callable<T> work) throws Exception {
    boolean goesOn = false;
    cap.stepBegins();
    try {
      T result = work.call();
      goesOn = !isLast;
      return result;
    } catch (IOException e) {
      if (String.valueOf(e.getMessage()).contains("No space left on device")) {
        cap.diskIsFull();
      }
      throw e;
    } finally {
      cap.stepEnds();
      if (!goesOn) {
        tidySoon();
      }
    }
  }

  private void tidySoon() {
    Threads.start(
        "hearth-environment-tidy",
        () -> {
          try {
            cap.tidy();
          } catch (IOException e) {
            LOG.warn("Could not bring {} within hearth.packages.max-disk: {}", root, e.toString());
          }
        });
  }
}
