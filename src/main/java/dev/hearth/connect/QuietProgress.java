package dev.hearth.connect;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import jakarta.inject.Singleton;
import java.util.concurrent.TimeUnit;
import org.apache.spark.connect.proto.ExecutePlanResponse;
import org.apache.spark.connect.proto.ExecutePlanResponse.ExecutionProgress;
import org.sparkproject.connect.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;

/**
 * Drops repeated progress reports during a call's first second. Spark sends one after almost every
 * response, and the client acknowledges each with an RPC. Later repeats pass, as a sign of life.
 * Public only because Spark creates it by name.
 */
public final class QuietProgress implements ServerInterceptor {
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(1);

  @Singleton
  static final class Setup implements SparkCustomizer {
    @Override
    public void customize(SparkSetup setup) {
      setup.intercept(QuietProgress.class);
    }
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    long began = System.nanoTime();
    return next.startCall(
        new SimpleForwardingServerCall<>(call) {
          private ExecutionProgress last = ExecutionProgress.getDefaultInstance();

          @Override
          public void sendMessage(R message) {
            if (message instanceof ExecutePlanResponse response
                && response.hasExecutionProgress()) {
              if (response.getExecutionProgress().equals(last)
                  && System.nanoTime() - began < QUIET_NANOS) {
                return;
              }
              last = response.getExecutionProgress();
            }
            super.sendMessage(message);
          }
        },
        headers);
  }
}
