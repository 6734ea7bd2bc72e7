package dev.hearth.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.session.RequestScope;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jboss.logmanager.ExtHandler;
import org.jboss.logmanager.ExtLogRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class ServerBugsTest {
  /** Stands for a fault in the request's path, which a session runs into by setting a variable. */
  @Singleton
  static class Faulty implements RequestScope {
    @Override
    public Object around(Request request, Supplier<Object> work) {
      if (request.snapshot().spec().variables().containsKey("MEETS_A_BUG")) {
        throw new IllegalStateException(request.snapshot().spec().variables().get("MEETS_A_BUG"));
      }
      return work.get();
    }
  }

  private final Logger log = Logger.getLogger(ServerBugs.class.getName());
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private final ExtHandler listener =
      new ExtHandler() {
        @Override
        protected void doPublish(ExtLogRecord line) {
          if (line.getLevel().intValue() >= Level.SEVERE.intValue()) {
            errors.add(line.getMessage());
          }
        }
      };

  @BeforeEach
  void listen() {
    log.addHandler(listener);
  }

  @AfterEach
  void stopListening() {
    log.removeHandler(listener);
  }

  @Test
  void aBugIsLoggedOnceWithItsPlaceAndWithoutItsMessage() {
    try (RawSession session = new RawSession()) {
      session.set("MEETS_A_BUG", "s3cret");
      for (int attempt = 0; attempt < 3; attempt++) {
        assertThatThrownBy(() -> session.sql("SELECT 1")).hasMessageContaining("s3cret");
      }
    }
    assertThat(errors)
        .singleElement()
        .asString()
        .contains("java.lang.IllegalStateException", "Faulty.around")
        .doesNotContain("s3cret");
  }

  @Test
  void aClientsMistakeIsNotLogged() {
    try (RawSession session = new RawSession()) {
      for (String statement :
          List.of("SELEC", "SELECT * FROM nowhere", "SET spark.sql.ansi.enabled=7")) {
        assertThatThrownBy(() -> session.sql(statement)).hasMessageStartingWith("INTERNAL");
      }
    }
    assertThat(errors).isEmpty();
  }
}
