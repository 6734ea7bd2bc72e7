package dev.hearth.health;

import jakarta.inject.Singleton;
import java.util.Optional;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Liveness;

/** The liveness probe. It fails once something has broken that only a restart can repair. */
@Liveness
@Singleton
final class EngineLiveness implements HealthCheck {
  private final FatalExit fatalExit;

  EngineLiveness(FatalExit fatalExit) {
    this.fatalExit = fatalExit;
  }

  @Override
  public HealthCheckResponse call() {
    Optional<String> reason = fatalExit.reason();
    HealthCheckResponseBuilder response = HealthCheckResponse.named("spark");
    reason.ifPresent(text -> response.withData("reason", text));
    return response.status(reason.isEmpty()).build();
  }
}
