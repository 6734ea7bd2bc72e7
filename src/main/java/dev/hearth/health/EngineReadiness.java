package dev.hearth.health;

import dev.hearth.engine.Engine;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** The readiness probe. It passes while Connect accepts new sessions and their tasks can run. */
@Readiness
@Singleton
final class EngineReadiness implements HealthCheck {
  private final Engine engine;
  private final FatalExit fatalExit;
  private final ExecutorSupply executors;

  EngineReadiness(Engine engine, FatalExit fatalExit, ExecutorSupply executors) {
    this.engine = engine;
    this.fatalExit = fatalExit;
    this.executors = executors;
  }

  @Override
  public HealthCheckResponse call() {
    Engine.State state = engine.state();
    HealthCheckResponseBuilder response =
        HealthCheckResponse.named("connect")
            .withData("state", state.name())
            .status(state == Engine.State.READY);
    fatalExit
        .reason()
        .or(executors::shortage)
        .ifPresent(reason -> response.withData("reason", reason).down());
    return response.build();
  }
}
