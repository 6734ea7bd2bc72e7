package dev.hearth.secrecy.setup;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ConfigResponse;
import org.apache.spark.connect.proto.KeyValue;
import org.sparkproject.connect.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.sparkproject.connect.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;

/**
 * Takes secret values out of the Config RPC's answers. Public only because Spark makes it by name.
 */
public final class SecretEntries implements ServerInterceptor {
  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    if (!"Config".equals(call.getMethodDescriptor().getBareMethodName())) {
      return next.startCall(call, headers);
    }
    AtomicReference<ConfigRequest.Operation> asked =
        new AtomicReference<>(ConfigRequest.Operation.getDefaultInstance());
    ServerCall<Q, R> filtering =
        new SimpleForwardingServerCall<>(call) {
          @Override
          @SuppressWarnings("unchecked") // R is ConfigResponse.
          public void sendMessage(R response) {
            super.sendMessage(
                (R) withoutSecrets(requireNonNull(asked.get()), (ConfigResponse) response));
          }
        };
    return new SimpleForwardingServerCallListener<>(next.startCall(filtering, headers)) {
      @Override
      public void onMessage(Q request) {
        asked.set(((ConfigRequest) request).getOperation());
        super.onMessage(request);
      }
    };
  }

  private static ConfigResponse withoutSecrets(
      ConfigRequest.Operation asked, ConfigResponse response) {
    ConfigResponse.Builder kept = response.toBuilder().clearPairs();
    for (int index = 0; index < response.getPairsCount(); index++) {
      KeyValue pair = response.getPairs(index);
      if (asked.hasIsModifiable()
          || !ConfigReads.isSecret(asked.getGetAll().getPrefix() + pair.getKey())) {
        kept.addPairs(pair);
      } else if (asked.hasGetWithDefault()) {
        kept.addPairs(asked.getGetWithDefault().getPairs(index));
      } else if (!asked.hasGetAll()) {
        kept.addPairs(pair.toBuilder().clearValue());
      }
    }
    return kept.build();
  }
}
