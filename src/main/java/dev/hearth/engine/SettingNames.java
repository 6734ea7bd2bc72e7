package dev.hearth.engine;

import dev.hearth.common.SafeText;
import dev.hearth.common.StartFailure;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.ConfigMappingInterface.Property;
import io.smallrye.config.ConfigMappings;
import io.smallrye.config.ConfigMappings.ConfigClass;
import io.smallrye.config.EnvConfigSource;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigSource;

/**
 * Knows every {@code hearth.*} setting, and refuses a misspelt one. SmallRye's own check skips
 * environment variables and system properties, which is where most settings come from.
 */
@Singleton
public final class SettingNames {
  private static final int TYPO_DISTANCE = 2;

  private final Config config;
  private final boolean knowsAll;
  private final SortedMap<String, Property> settings = new TreeMap<>();

  @Inject
  SettingNames(Config config, BeanManager beans) {
    this(
        config,
        true,
        beans.getBeans(Object.class, Any.Literal.INSTANCE).stream()
            .flatMap(bean -> bean.getTypes().stream())
            .filter(Class.class::isInstance)
            .<Class<?>>map(type -> (Class<?>) type)
            .filter(type -> type.isAnnotationPresent(ConfigMapping.class))
            .filter(type -> type.getName().startsWith("dev.hearth.")));
  }

  private SettingNames(Config config, boolean knowsAll, Stream<Class<?>> mappings) {
    this.config = config;
    this.knowsAll = knowsAll;
    mappings
        .map(type -> ConfigMappings.getProperties(ConfigClass.configClass(type)))
        .forEach(found -> found.forEach((key, value) -> settings.put(withoutIndex(key), value)));
  }

  /**
   * For a command that knows only some of the settings, and so refuses only near misses of those.
   */
  public static SettingNames ofOnly(Config config, List<Class<?>> mappings) {
    return new SettingNames(config, false, mappings.stream());
  }

  /** Each setting's definition, by key. */
  SortedMap<String, Property> settings() {
    return new TreeMap<>(settings);
  }

  public void refuseUnknown() {
    for (ConfigSource source : config.getConfigSources()) {
      if (!(source instanceof EnvConfigSource)) {
        source.getPropertyNames().forEach(this::checkKey);
      }
    }
    System.getenv().keySet().forEach(this::checkVariable);
  }

  void checkKey(String key) {
    if (key.startsWith("hearth.") && !settings.containsKey(withoutIndex(key))) {
      String nearest = nearest(key, settings.keySet());
      if (knowsAll || distance(key, nearest) <= TYPO_DISTANCE) {
        throw unknown(key, nearest);
      }
    }
  }

  /**
   * Scripts and Kubernetes set HEARTH_* variables that are not settings. So an unknown variable is
   * refused only if it is a near miss of a setting, or starts like a group of settings
   * (HEARTH_LIMITS_). Names that look like a URL, a token or a Kubernetes service always pass.
   */
  void checkVariable(String variable) {
    List<String> known = settings.keySet().stream().map(SettingNames::asVariable).toList();
    if (!variable.startsWith("HEARTH_") || known.contains(variable.replaceAll("_\\d+_$", ""))) {
      return;
    }
    String nearest = nearest(variable, known);
    boolean inGroup =
        settings.keySet().stream()
            .map(key -> asVariable(key.substring(0, key.lastIndexOf('.') + 1)))
            .anyMatch(group -> !group.equals("HEARTH_") && variable.startsWith(group));
    boolean foreign = variable.matches(".*_(URL|TOKEN|SERVICE_.*|PORT_\\d+_TCP.*)");
    if (!foreign
        && ((knowsAll && inGroup) || distance(variable, nearest) <= TYPO_DISTANCE)
        && !variable.equals("HEARTH_PORT")) {
      throw unknown(variable, nearest);
    }
  }

  private static StartFailure unknown(String name, String nearest) {
    return new StartFailure(
        "There is no setting %s. Did you mean %s? docs/configuration.md lists them all."
            .formatted(SafeText.cut(name, 80), nearest));
  }

  private static String nearest(String name, Collection<String> known) {
    return known.stream().min(Comparator.comparingInt(one -> distance(name, one))).orElseThrow();
  }

  private static int distance(String left, String right) {
    return LevenshteinDistance.getDefaultInstance().apply(asVariable(left), asVariable(right));
  }

  private static String withoutIndex(String key) {
    return key.replaceAll("\\[(\\*|\\d+)]$", "");
  }

  private static String asVariable(String key) {
    return key.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
  }
}
