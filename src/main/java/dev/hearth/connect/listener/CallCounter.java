package dev.hearth.connect.listener;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerStreamTracer;
import org.sparkproject.connect.grpc.Status;

/**
 * Counts the Connect port's calls by method and status. It is a tracer, because an interceptor
 * misses the end of a call that is cancelled or whose message cannot be parsed.
 */
final class CallCounter extends ServerStreamTracer.Factory {
  private final Meter.MeterProvider<Counter> calls;

  CallCounter(MeterRegistry meters) {
    this.calls =
        Counter.builder("hearth.connect.calls")
            .description("Calls to the Connect port that have ended")
            .withRegistry(meters);
  }

  @Override
  public ServerStreamTracer newServerStreamTracer(String requestedMethod, Metadata headers) {
    return new ServerStreamTracer() {
      // Only a method that exists gets a label, so that a client cannot make up new series.
      private volatile String method = "unknown";

      @Override
      public void serverCallStarted(ServerCallInfo<?, ?> call) {
        method = String.valueOf(call.getMethodDescriptor().getBareMethodName());
      }

      @Override
      public void streamClosed(Status status) {
        calls.withTags("method", method, "status", status.getCode().name()).increment();
      }
    };
  }
}
