package dev.hearth.workers;

import com.google.common.collect.Maps;
import dev.hearth.secrecy.PrivateVariables;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * The environment variables that every Python process of this JVM gets, before a session adds its
 * own.
 */
public final class BaseVariables {
  public static final String PYTHON_PATH = "PYTHONPATH";
  static final String THREADS = "OMP_NUM_THREADS";

  private static final String EXECUTOR_PREFIX = "spark.executorEnv.";

  private final SparkConf conf;
  private final boolean confined;
  private final Map<String, String> process;
  private final Map<String, String> configured;
  private final Map<String, String> fixed = new HashMap<>();

  private BaseVariables(
      SparkConf conf,
      Map<String, String> process,
      Map<String, String> configured,
      boolean confined) {
    this.conf = conf;
    this.confined = confined;
    this.process = PrivateVariables.removedFrom(process);
    this.configured = PrivateVariables.removedFrom(configured);
    // Spark varies the thread count by the kind of function. One value lets a single fork server
    // serve every kind.
    fixed.put(THREADS, conf.get(EXECUTOR_PREFIX + THREADS, conf.get("spark.task.cpus", "1")));
    fixed.put("PYTHONUNBUFFERED", "YES");
    fixed.put("SPARK_PYTHON_RUNTIME", "PYTHON_WORKER");
    if (Boolean.getBoolean("java.net.preferIPv6Addresses")) {
      fixed.put("SPARK_PREFER_IPV6", "True");
    }
    if (conf.getBoolean("spark.python.unix.domain.socket.enabled", false)) {
      fixed.put("PYTHON_UNIX_DOMAIN_ENABLED", "True");
    }
  }

  /**
   * Reads {@code spark.executorEnv.*} from the conf, since a cluster manager puts those into the
   * environment of executors only.
   */
  public static BaseVariables onDriver(SparkConf conf, Map<String, String> process) {
    Map<String, String> configured = new HashMap<>();
    for (Tuple2<String, String> entry : conf.getAllWithPrefix(EXECUTOR_PREFIX)) {
      configured.put(entry._1(), entry._2());
    }
    return new BaseVariables(conf, process, configured, false);
  }

  public static BaseVariables onExecutor(SparkConf conf, Map<String, String> process) {
    return new BaseVariables(conf, process, Map.of(), false);
  }

  /**
   * Those that a confined process gets.
   *
   * @param named further variables to inherit. A name may end in {@code *}
   */
  public BaseVariables forConfined(List<String> named) {
    Pattern chosen = Pattern.compile(String.join("|", named).replace("*", ".*"));
    Map<String, String> kept =
        new HashMap<>(
            Maps.filterKeys(
                process,
                name ->
                    PrivateVariables.isHarmless(name)
                        || chosen.matcher(name).matches()
                        || conf.contains(EXECUTOR_PREFIX + name)));
    // The server's Python may have packages there, and the worker's HOME is another.
    kept.putIfAbsent("PYTHONUSERBASE", process.getOrDefault("HOME", "") + "/.local");
    return new BaseVariables(conf, kept, configured, true);
  }

  /**
   * The variables that launcher.py sets. Unless they are for a confined process, it inherits more.
   */
  public Map<String, String> additions() {
    Map<String, String> additions = new HashMap<>(confined ? process : Map.of());
    // Python overwrites LC_CTYPE in the C locale, so launcher.py needs the JVM's real value.
    if (process.containsKey("LC_CTYPE")) {
      additions.put("LC_CTYPE", process.get("LC_CTYPE"));
    }
    additions.putAll(configured);
    additions.putAll(fixed);
    return additions;
  }

  /** The value that a worker has unless its session sets another. */
  public @Nullable String inherited(String name) {
    return configured.getOrDefault(name, process.get(name));
  }

  /** The libraries and certificates that {@code spark.executorEnv.*} leads workers to. */
  public List<String> configuredPaths() {
    return configured.entrySet().stream()
        .filter(one -> one.getKey().matches("PYTHONPATH|LD_LIBRARY_PATH|SSL_CERT_.*|.*_CA_BUNDLE"))
        .flatMap(one -> Stream.of(one.getValue().split(File.pathSeparator, -1)))
        .filter(path -> path.startsWith("/"))
        .toList();
  }

  boolean isFixed(String name) {
    return fixed.containsKey(name);
  }

  /** Whether Spark expects even a streaming worker on a Unix socket. */
  public boolean unixSocketsEverywhere() {
    return isFixed("PYTHON_UNIX_DOMAIN_ENABLED");
  }
}
