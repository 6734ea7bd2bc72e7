package dev.hearth.cli;

import dev.hearth.common.SafeText;
import io.smallrye.config.common.MapBackedConfigSource;
import java.io.File;
import java.util.Map;
import java.util.function.Consumer;

/**
 * {@code config/application.properties}, read like any other properties file. SmallRye reads it
 * too, but loses the first key behind a byte order mark, and every key in UTF-16.
 */
public final class WorkingFolderSettings extends MapBackedConfigSource {
  private static final long serialVersionUID = 1L;
  private static final String FILE = "config/application.properties";

  /** Beats SmallRye's own source for the file (260), and loses to environment variables (300). */
  private static final int ORDINAL = 261;

  /** For SmallRye's service loader. */
  public WorkingFolderSettings() {
    this(warning -> {});
  }

  WorkingFolderSettings(Consumer<String> warnings) {
    super(FILE, read(warnings), ORDINAL);
  }

  static Map<String, String> read(Consumer<String> warnings) {
    Map<String, String> settings =
        new File(FILE).isFile() ? PropertiesFile.read(FILE, warnings) : Map.of();
    for (String key : settings.keySet()) {
      if (key.matches("(?is)\\W*(spark|hearth).*") && !key.startsWith("hearth.")) {
        warnings.accept(
            "Ignoring '%s' in %s: no hearth.* key. Spark's settings go in a --properties-file."
                .formatted(SafeText.name(key), FILE));
      }
    }
    return settings;
  }
}
