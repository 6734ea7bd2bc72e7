package dev.hearth.connect.listener;

import dev.hearth.access.Access;
import dev.hearth.auth.gate.Attempt;
import dev.hearth.auth.gate.ConnectGate;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.Bridge;
import jakarta.inject.Singleton;

/** Guards Spark's own listener, which serves only workers' callbacks. Spark makes it by name. */
public final class CallbackInterceptor extends IdentityInterceptor {
  @Singleton
  static final class Setup implements SparkCustomizer {
    @Override
    public void customize(SparkSetup setup) {
      setup.intercept(CallbackInterceptor.class);
    }
  }

  public CallbackInterceptor() {
    super(Bridge.get(ConnectGate.class), Bridge.get(Access.class), Attempt.Port.CALLBACK);
  }
}
