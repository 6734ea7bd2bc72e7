package dev.hearth.access;

import com.google.common.base.Splitter;
import dev.hearth.audit.AuditConfig;
import dev.hearth.auth.AuthConfig;
import dev.hearth.auth.tls.TlsConfig;
import dev.hearth.common.StartFailure;
import dev.hearth.engine.ServerConfig;
import dev.hearth.engine.SparkSetup;
import dev.hearth.python.setup.WorkerPython;
import dev.hearth.spark.Forbidden;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import scala.Tuple2;

/**
 * What confinement needs of the machine and of the settings. If something is missing, a server with
 * authentication does not start, and one that gets its first token later refuses confined users.
 */
@Singleton
public final class Prerequisites {
  /**
   * With these, Spark's analyzer skips the checks, a reader chooses what a view's names mean, or
   * workers need sockets of the server's.
   */
  private static final List<String> MUST_BE_OFF =
      List.of(
          "spark.sql.analyzer.singlePassResolver.enabled",
          "spark.sql.analyzer.singlePassResolver.enabledTentatively",
          "spark.sql.analyzer.singlePassResolver.dualRunWithLegacy",
          "spark.sql.path.enabled",
          "spark.sql.legacy.useCurrentConfigsForView",
          "spark.python.unix.domain.socket.enabled");

  private static final Pattern SPARKS_FOLDER =
      Pattern.compile(
          "spark\\.(sql\\.warehouse\\.dir|(local|checkpoint|eventLog)\\.dir|sql\\.catalog\\..*\\.warehouse)");

  private static final String AUTHENTICATE = "spark.authenticate";

  private final Provider<WorkerPython> python;
  private final List<Path> secrets = new ArrayList<>();
  private final Homes homes;
  private volatile Optional<String> problem = Optional.empty();

  Prerequisites(
      Provider<WorkerPython> python,
      Homes homes,
      ServerConfig server,
      AuthConfig auth,
      TlsConfig tls,
      AuditConfig audit,
      @ConfigProperty(name = "hearth.sessions.key-file") Optional<Path> keyFile) {
    this.python = python;
    this.homes = homes;
    secrets.add(server.dataDir());
    secrets.add(Path.of("config"));
    Stream.of(auth.tokensFile(), tls.key(), audit.file(), keyFile)
        .flatMap(Optional::stream)
        .forEach(secrets::add);
  }

  /** Sets what it can, and stops the start if confinement is in force and cannot work. */
  public void establish(SparkSetup setup, boolean inForce) {
    // Workers can call Spark's own ports. A standalone cluster has a secret of its own, or none.
    if (setup.isLocal() || (inForce && setup.get("spark.master").orElse("").startsWith("k8s"))) {
      setup.setDefault(AUTHENTICATE, "true");
    }
    // No check follows a stream's cleaner onto a thread of its own.
    setup.set("spark.sql.streaming.fileSource.cleaner.numThreads", "0");
    problem =
        python
            .get()
            .confinement()
            .problem()
            .or(() -> inConfs(setup))
            .or(() -> inFolders(setup))
            .map(cause -> cause + " Or trust every user, with hearth.confinement.enabled=false.");
    if (inForce && problem.isPresent()) {
      throw new StartFailure(problem.get());
    }
  }

  /** What no location may open: the server's secrets, stores, tables, programs and processes. */
  List<String> serversPlaces() {
    List<String> all =
        new ArrayList<>(List.of("/proc", "/sys", "/dev", "/etc", "/usr", "/run/secrets"));
    secrets.forEach(path -> all.add(path.toString()));
    all.add(homes.root().toString());
    all.addAll(python.get().confinement().readable());
    Stream.of("java.io.tmpdir", "java.home", "java.class.path")
        .map(System::getProperty)
        .forEach(path -> all.add(path.replaceFirst("[^/]*\\.jar(:.*)?$", ".")));
    Stream.ofNullable(System.getenv("HEARTH_AOT_CACHE"))
        .filter(folder -> !folder.equalsIgnoreCase("off"))
        .forEach(folder -> all.add(Path.of(folder).toAbsolutePath().toString()));
    for (Tuple2<String, String> conf : SparkEnv.get().conf().getAll()) {
      if (SPARKS_FOLDER.matcher(conf._1()).matches()) {
        all.addAll(Splitter.on(',').trimResults().omitEmptyStrings().splitToList(conf._2()));
      }
    }
    return all;
  }

  void require() {
    if (problem.isPresent()) {
      throw Forbidden.raise("use this server", problem.get());
    }
  }

  private static Optional<String> inConfs(SparkSetup setup) {
    if (!isOn(setup, AUTHENTICATE)) {
      return Optional.of(
          "Confinement needs spark.authenticate=true, or a worker could call Spark's own ports."
              + " With a spark:// master, give it and spark.authenticate.secret to this server,"
              + " the master and its workers.");
    }
    return MUST_BE_OFF.stream()
        .filter(key -> isOn(setup, key))
        .findFirst()
        .map(key -> "Confinement does not work with %s. Unset it.".formatted(key));
  }

  private Optional<String> inFolders(SparkSetup setup) {
    List<Path> all = new ArrayList<>(secrets);
    all.add(homes.root());
    all.add(Path.of(System.getProperty("java.io.tmpdir")));
    Stream.of("spark.sql.warehouse.dir", "spark.local.dir")
        .flatMap(key -> Stream.of(setup.get(key).orElse("").split(",", -1)))
        .map(folder -> folder.replaceFirst("^file:/*", "/"))
        .filter(folder -> !folder.isEmpty() && !folder.contains(":/"))
        .forEach(folder -> all.add(Path.of(folder)));
    return python.get().confinement().exposure(all);
  }

  private static boolean isOn(SparkSetup setup, String key) {
    return Boolean.parseBoolean(setup.get(key).orElse("").strip());
  }
}
