package dev.hearth.workers;

import dev.hearth.secrecy.PrivateVariables;
import java.util.HashMap;
import java.util.Map;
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

  private final Map<String, String> process;
  private final Map<String, String> configured;
  private final Map<String, String> fixed = new HashMap<>();

  private BaseVariables(
      SparkConf conf, Map<String, String> process, Map<String, String> configured) {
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
    return new BaseVariables(conf, process, configured);
  }

  public static BaseVariables onExecutor(SparkConf conf, Map<String, String> process) {
    return new BaseVariables(conf, process, Map.of());
  }

  /** The variables that launcher.py sets on top of those it inherits from this JVM. */
  public Map<String, String> additions() {
    Map<String, String> additions = new HashMap<>();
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

  boolean isFixed(String name) {
    return fixed.containsKey(name);
  }

  /** Whether Spark expects even a streaming worker on a Unix socket. */
  public boolean unixSocketsEverywhere() {
    return isFixed("PYTHON_UNIX_DOMAIN_ENABLED");
  }
}
