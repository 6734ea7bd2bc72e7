package dev.hearth.secrecy.setup;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.secrecy.Mask;
import dev.hearth.session.Session;
import dev.hearth.session.SessionOpened;
import dev.hearth.session.Sessions;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Predicate;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Gives each session its secrets to mask, and passes hearth.admin.visible-names to executors. */
@Singleton
public final class Masking implements SparkCustomizer {
  private final String visibleNames;
  private volatile Predicate<String> visible = name -> false;

  Masking(@ConfigProperty(name = "hearth.admin.visible-names") Optional<String> visibleNames) {
    this.visibleNames = visibleNames.orElse("");
  }

  /** The admin API has already refused an invalid regular expression. */
  @Override
  public void customize(SparkSetup setup) {
    visible = Mask.visibleNames(visibleNames);
    setup.set(Mask.VISIBLE_NAMES, visibleNames);
    setup.intercept(CloneSource.class);
  }

  /** A clone gets its source's views and functions, and so the earlier values that they hold. */
  void inherit(@Observes SessionOpened event, Sessions sessions) {
    CloneSource.current()
        .flatMap(sessions::find)
        .ifPresent(source -> of(source).byId().forEach(of(event.session())::restore));
  }

  public boolean isVisible(String name) {
    return visible.test(name);
  }

  public SessionSecrets of(Session session) {
    return session.resource(SessionSecrets.class, () -> new SessionSecrets(visible));
  }
}
