package dev.hearth.access;

import dev.hearth.spark.Forbidden;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Which options and table properties a confined user may give. Spark copies options into Hadoop's
 * settings, where a key can name a class to load, a file system or a credential.
 */
@Singleton
public final class Options {
  private static final Allowlist LISTED = Allowlist.read("options.txt").inLowerCase();

  private static final Set<String> PATHS =
      Set.of(
          "path",
          "basepath",
          "checkpointlocation",
          "sourcearchivedir",
          "schematrackinglocation",
          "schemalocation");

  /** Properties are free text, except for those that Spark, Hive, Hadoop or a format reads. */
  private static final Pattern ENGINES_PROPERTY =
      Pattern.compile(
          "(adl|avro|compression|datanucleus|delta|dfs|file|fs|google|hadoop|hearth|hive|io|ipc"
              + "|javax|map|mapred|mapreduce|net|orc|parquet|rpc|sarg|serialization|spark|ssl|view"
              + "|yarn)\\..*|external|storage_handler",
          Pattern.DOTALL);

  private static final String OF_TABLE = "option.";
  private static final String REMEDY = "The operator can add it to hearth.confinement.extra-confs.";

  private final Formats formats;
  private final Allowlist extra;

  Options(ConfinementConfig config, Formats formats) {
    this.formats = formats;
    this.extra = Allowlist.of(config.extraConfs()).inLowerCase();
  }

  /**
   * The value to use for an option of a read, a write or a table.
   *
   * @param format empty for the default, or for that of a table
   */
  public String option(ConfinedUser user, String format, String key, String value) {
    String name = key.toLowerCase(Locale.ROOT);
    if (PATHS.contains(name)) {
      return user.path(value);
    }
    // Hadoop's keys all have a dot, and none begins with the name of a source of the operator's.
    boolean ofSource =
        name.contains(".")
            ? formats.isExtra(format) && name.startsWith(format.toLowerCase(Locale.ROOT) + ".")
            : formats.check(format) != Formats.Kind.LISTED;
    if (!ofSource && !isListed(name)) {
      throw Forbidden.raise("give the option " + Forbidden.quote(key), REMEDY);
    }
    if (reachesIntoServer(name, value)) {
      throw Forbidden.raise("give this value to the option " + Forbidden.quote(key), "");
    }
    return value;
  }

  /** The value to use for a property of a table, a view or a database. */
  public String property(ConfinedUser user, String format, String key, String value) {
    String name = key.toLowerCase(Locale.ROOT);
    if (name.equals("location") || name.equals("path")) {
      return user.path(value);
    }
    if (name.startsWith(OF_TABLE)) {
      return option(user, format, key.substring(OF_TABLE.length()), value);
    }
    if (name.equals("provider")) {
      var unused = formats.check(value);
    }
    if (ENGINES_PROPERTY.matcher(name).matches()
        && (!isListed(name) || reachesIntoServer(name, value))) {
      throw Forbidden.raise("set the property " + Forbidden.quote(key), REMEDY);
    }
    return value;
  }

  /** Whether a reader's option is the path of what it reads. */
  public static boolean namesSource(String key) {
    return key.equalsIgnoreCase("path") || key.equalsIgnoreCase("basePath");
  }

  boolean isListed(String name) {
    return LISTED.has(name) || extra.has(name);
  }

  private static boolean reachesIntoServer(String name, String value) {
    return switch (name) {
      // The metastore is a Derby database in this JVM.
      case "url" -> value.strip().toLowerCase(Locale.ROOT).startsWith("jdbc:derby");
      case "keytab" -> true;
      case "compression", "codec" ->
          !value.matches("(org\\.apache\\.hadoop\\.io\\.compress\\.)?\\w*");
      // Hadoop would put a variable or a property of the server's in its place.
      default -> name.contains(".") && value.contains("${");
    };
  }
}
