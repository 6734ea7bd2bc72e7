package dev.hearth.engine;

import dev.hearth.common.StartFailure;
import java.io.File;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.util.ChildFirstURLClassLoader;
import org.apache.spark.util.DependencyUtils;
import org.apache.spark.util.MutableURLClassLoader;
import org.apache.spark.util.Utils;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Does for {@code --jars} and {@code --packages} what spark-submit does before it starts a driver:
 * fetches them, puts them on the driver's class path, and lists them in {@code spark.jars}, from
 * where Spark hands them to the executors.
 */
final class UserJars {
  private static final String JARS = "spark.jars";

  private final SparkSetup setup;
  private final SparkConf conf = new SparkConf(true);
  private final MutableURLClassLoader loader;
  private final List<String> forExecutors = new ArrayList<>();

  private UserJars(SparkSetup setup) {
    this.setup = setup;
    setup.confs().forEach(conf::set);
    loader =
        conf.getBoolean("spark.driver.userClassPathFirst", false)
            ? new ChildFirstURLClassLoader(new URL[0], setup.classLoader())
            : new MutableURLClassLoader(new URL[0], setup.classLoader());
  }

  static void addTo(SparkSetup setup) {
    new UserJars(setup).add();
  }

  private void add() {
    // Packages load first, since one may hold the Hadoop file system (S3A) that --jars needs.
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      driverOnly().forEach(entry -> DependencyUtils.addJarToClasspath(entry, loader));
      packages().forEach(jar -> addLocal(jar, jar));
      entries(conf.get(JARS, ""), ",").forEach(this::addJars);
    } finally {
      thread.setContextClassLoader(before);
    }
    if (loader.getURLs().length > 0) {
      setup.useClassLoader(loader);
    }
    if (!forExecutors.isEmpty()) {
      setup.set(JARS, String.join(",", forExecutors));
    }
  }

  /** The driver's extra class path, and the folders with hive-site.xml and core-site.xml. */
  private Stream<String> driverOnly() {
    Stream<String> folders =
        Stream.of("SPARK_CONF_DIR", "HADOOP_CONF_DIR").map(System::getenv).filter(Objects::nonNull);
    Stream<String> extra =
        entries(conf.get("spark.driver.extraClassPath", ""), File.pathSeparator)
            .flatMap(entry -> entry.endsWith("*") ? expand(entry + ".jar") : Stream.of(entry));
    return Stream.concat(extra, folders).filter(entry -> !entry.isEmpty());
  }

  private List<String> packages() {
    String packages = conf.get("spark.jars.packages", "");
    if (packages.isBlank()) {
      return List.of();
    }
    try {
      return CollectionConverters.asJava(
              DependencyUtils.resolveMavenDependencies(
                  true,
                  conf.get("spark.jars.excludes", null),
                  packages,
                  conf.get("spark.jars.repositories", null),
                  conf.get("spark.jars.ivy", null),
                  Option.apply(conf.get("spark.jars.ivySettings", null))))
          .stream()
          .map(jar -> Path.of(jar).toUri().toString())
          .toList();
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      throw new StartFailure(
          "--packages cannot be resolved (%s). Check each GROUP:ARTIFACT:VERSION, and spark.jars.repositories."
              .formatted(e.getMessage()),
          e);
    }
  }

  private void addJars(String pattern) {
    List<String> jars = expand(pattern).toList();
    if (jars.isEmpty()) {
      throw missing(pattern);
    }
    for (String jar : jars) {
      addLocal(jar, download(jar));
    }
  }

  private void addLocal(String jar, String copy) {
    URI location = Utils.resolveURI(copy);
    if (Files.isRegularFile(Path.of(location.getPath()))) {
      DependencyUtils.addJarToClasspath(copy, loader);
    } else if (!location.getScheme().equals("local")) { // local: may exist only on executors.
      throw missing(location.getPath());
    }
    forExecutors.add(jar);
  }

  private Stream<String> expand(String pattern) {
    try {
      return entries(DependencyUtils.resolveGlobPaths(pattern, hadoop()), ",");
    } catch (Exception e) {
      throw unreadable(pattern, e);
    }
  }

  private String download(String jar) {
    try {
      return DependencyUtils.downloadFile(jar, Utils.createTempDir(), conf, hadoop());
    } catch (Exception e) {
      throw unreadable(jar, e);
    }
  }

  private Configuration hadoop() {
    return SparkHadoopUtil.get().newConfiguration(conf);
  }

  private static Stream<String> entries(String list, String separator) {
    return Stream.of(list.split(separator)).map(String::strip).filter(entry -> !entry.isEmpty());
  }

  private static StartFailure missing(String jar) {
    return new StartFailure("There is no jar at %s. Check the list after --jars.".formatted(jar));
  }

  private static StartFailure unreadable(String jar, Exception cause) {
    return new StartFailure(
        "The jar %s cannot be fetched (%s). Check the list after --jars."
            .formatted(jar, ExceptionUtils.getRootCauseMessage(cause)),
        cause);
  }
}
