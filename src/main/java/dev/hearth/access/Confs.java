package dev.hearth.access;

import dev.hearth.python.packages.PackageList;
import dev.hearth.secrets.SecretValues;
import dev.hearth.session.snapshot.PythonChoice;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.variables.Variables;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.streaming.state.HDFSBackedStateStoreProvider;
import org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Which confs a confined user may write and read. Spark copies a session's confs into Hadoop's
 * settings, so an unknown key is not harmless.
 */
@Singleton
public final class Confs {
  private static final Allowlist WRITABLE = Allowlist.read("confs.txt");
  private static final Allowlist READABLE = Allowlist.read("readable-confs.txt");

  private static final String DELTA_DEFAULT = "spark.databricks.delta.properties.defaults.";
  private static final String OF_PYTHON = "spark.hearth.python.";

  /** For SQL's own substitutions. Every key that the engine reads has a dot. */
  private static final Pattern USERS_OWN = Pattern.compile("\\w+");

  /** What Spark substitutes in SQL: a name in braces, perhaps after its source and a colon. */
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(?:(\\w+?):)?(\\S+?)}");

  private static final Set<String> STATE_STORES =
      Set.of(
          HDFSBackedStateStoreProvider.class.getName(), RocksDBStateStoreProvider.class.getName());

  private final Allowlist extra;
  private final Formats formats;
  private final Options options;
  private final SecretValues secrets;

  Confs(ConfinementConfig config, Formats formats, Options options, SecretValues secrets) {
    this.extra = Allowlist.of(config.extraConfs());
    this.formats = formats;
    this.options = options;
    this.secrets = secrets;
  }

  public boolean mayWrite(String key) {
    return WRITABLE.has(key)
        || extra.has(key)
        || USERS_OWN.matcher(key).matches()
        || (key.startsWith(DELTA_DEFAULT)
            && options.isListed(
                "delta." + key.substring(DELTA_DEFAULT.length()).toLowerCase(Locale.ROOT)));
  }

  /** Whether the key is one of the server's settings, which may hold a secret under any name. */
  public boolean isHidden(String key) {
    return SparkEnv.get().conf().contains(key) && !mayWrite(key) && !READABLE.has(key);
  }

  public void checkRead(String key) {
    if (isHidden(key)) {
      throw Forbidden.raise("read the server's setting " + Forbidden.quote(key), "");
    }
  }

  public void checkChange(String key) {
    if (SQLConf.isStaticConfigKey(key)) {
      throw SparkErrors.rethrow(QueryCompilationErrors.cannotModifyValueOfStaticConfigError(key));
    }
    if (!mayWrite(key)) {
      throw Forbidden.raise(
          "change the conf " + Forbidden.quote(Variables.shownKey(key)),
          "The operator can add it to hearth.confinement.extra-confs.");
    }
  }

  /** The value to write. */
  public String value(ConfinedUser user, String key, String value) {
    checkChange(key);
    if (key.equals(SQLConf.CHECKPOINT_LOCATION().key())) {
      return user.path(withoutReference(key, value));
    }
    if (key.equals(SQLConf.DEFAULT_DATA_SOURCE_NAME().key())) {
      var unused = formats.check(value);
    }
    if (namesCode(key, value) && !extra.has(key)) {
      throw Forbidden.raise("give this value to " + key, "");
    }
    if (Variables.namesSecret(key)) {
      secrets.require(value, user.name());
    }
    if (key.equals(PythonChoice.PACKAGES) && namesUrl(value)) {
      throw Forbidden.raise("install a package from a URL", "Upload its wheel instead.");
    }
    return Variables.isVariable(key) || key.startsWith(OF_PYTHON)
        ? value
        : withoutReference(key, value);
  }

  /** Refuses SQL into which Spark would put a variable, a property or a setting of the server's. */
  public void checkSubstitutions(String sql) {
    if (!sql.contains("${")) {
      return;
    }
    Matcher reference = REFERENCE.matcher(sql);
    while (reference.find()) {
      String source = Objects.toString(reference.group(1), "");
      String key = reference.group(2);
      // Spark follows the references in a conf for Python, and Delta can uncover one inside a key.
      if (source.matches("env|system") || key.startsWith(OF_PYTHON) || key.contains("$")) {
        throw Forbidden.raise(
            "substitute " + Forbidden.quote(reference.group()),
            "Pass the value as a parameter of the query.");
      }
      checkRead(key);
    }
  }

  /** Spark also substitutes inside the value of a conf. */
  private static String withoutReference(String key, String value) {
    if (value.contains("${")) {
      throw Forbidden.raise("write ${...} into the conf " + Forbidden.quote(key), "");
    }
    return value;
  }

  private static boolean namesCode(String key, String value) {
    return (key.equals(SQLConf.STATE_STORE_PROVIDER_CLASS().key()) && !STATE_STORES.contains(value))
        || (key.equals(SQLConf.STATE_STORE_COMPRESSION_CODEC().key()) && value.contains("."));
  }

  private static boolean namesUrl(String packages) {
    try {
      return PackageList.parse(packages, true).stream().anyMatch(one -> one.url() != null);
    } catch (IllegalArgumentException refusedByTheConfItself) {
      return false;
    }
  }
}
