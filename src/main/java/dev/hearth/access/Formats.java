package dev.hearth.access;

import com.google.common.base.Suppliers;
import dev.hearth.engine.EngineStarted;
import dev.hearth.spark.Forbidden;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.sources.DataSourceRegister;

/** Which data sources a confined user may name. */
@Singleton
public final class Formats {
  /** How far a format's options are known. */
  public enum Kind {
    /** One of Spark's or Delta's, whose options are listed. */
    LISTED,
    /** The operator has allowed it, with whatever options it has. */
    EXTRA,
    /** The JVM has no source of this name, so it can only be one that runs in confined Python. */
    PYTHON
  }

  private static final Allowlist LISTED = Allowlist.read("formats.txt").inLowerCase();

  private final Allowlist extra;
  private final Supplier<Set<String>> registered = Suppliers.memoize(this::readRegistered);
  private volatile ClassLoader withOperatorsJars = Formats.class.getClassLoader();

  Formats(ConfinementConfig config) {
    extra = Allowlist.of(config.extraFormats()).inLowerCase();
  }

  void noteLoader(@Observes @Priority(0) EngineStarted event) {
    withOperatorsJars = Thread.currentThread().getContextClassLoader();
  }

  /** Refuses a format that is not allowed. An empty name stands for the default format. */
  public Kind check(String format) {
    if (format.isEmpty() || LISTED.has(format.toLowerCase(Locale.ROOT))) {
      return Kind.LISTED;
    }
    if (isExtra(format)) {
      return Kind.EXTRA;
    }
    if (!isInJvm(format)) {
      return Kind.PYTHON;
    }
    throw Forbidden.raise(
        "use the format " + Forbidden.quote(format),
        "The operator can add it to hearth.confinement.extra-formats.");
  }

  public boolean isExtra(String format) {
    return extra.has(format.toLowerCase(Locale.ROOT));
  }

  /**
   * Whether Spark would take the word for a source's short name, or for its class. Like Spark it
   * uses equalsIgnoreCase, to which a few letters outside ASCII are the same as s, i and k.
   */
  public boolean isInJvm(String word) {
    return word.contains(".") || registered.get().stream().anyMatch(word::equalsIgnoreCase);
  }

  private Set<String> readRegistered() {
    return ServiceLoader.load(DataSourceRegister.class, withOperatorsJars).stream()
        .map(source -> source.get().shortName())
        .collect(Collectors.toUnmodifiableSet());
  }
}
