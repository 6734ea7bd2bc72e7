package dev.hearth.engine;

import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Ready means that Connect accepts calls, new sessions included. */
@Readiness
@Singleton
final class EngineReadiness implements HealthCheck {
  private final Engine engine;

  EngineReadiness(Engine engine) {
    this.engine = engine;
  }

  @Override
  public HealthCheckResponse call() {
    Engine.State state = engine.state();
    return HealthCheckResponse.named("connect")
        .withData("state", state.name())
        .status(state == Engine.State.READY)
        .build();
  }
}
