package dev.hearth.queries;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.Session;
import dev.hearth.workers.output.Courier;
import dev.hearth.workers.output.Recipient;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Predicate;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Knows which names are visible, tells the executors, and keeps each session's secrets. */
@Singleton
final class Masking implements SparkCustomizer {
  private final String visibleNames;
  private volatile Predicate<String> visible = name -> false;

  Masking(@ConfigProperty(name = "hearth.admin.visible-names") Optional<String> visibleNames) {
    this.visibleNames = visibleNames.orElse("");
  }

  /** The admin API has by now refused an expression that is none. */
  @Override
  public void customize(SparkSetup setup) {
    visible = Courier.visibleNames(visibleNames);
    setup.set(Recipient.VISIBLE_NAMES, visibleNames);
  }

  boolean isVisible(String name) {
    return visible.test(name);
  }

  SessionSecrets of(Session session) {
    return session.resource(SessionSecrets.class, () -> new SessionSecrets(visible));
  }
}
