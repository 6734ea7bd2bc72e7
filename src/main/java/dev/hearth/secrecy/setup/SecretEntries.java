package dev.hearth.secrecy.setup;

import static java.util.Objects.requireNonNull;

import dev.hearth.common.SessionId;
import dev.hearth.spark.Bridge;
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
  private final HiddenConfs hidden = Bridge.get(HiddenConfs.class);

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    if (!"Config".equals(call.getMethodDescriptor().getBareMethodName())) {
      return next.startCall(call, headers);
    }
    AtomicReference<ConfigRequest> asked =
        new AtomicReference<>(ConfigRequest.getDefaultInstance());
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
        asked.set((ConfigRequest) request);
        super.onMessage(request);
      }
    };
  }

  private ConfigResponse withoutSecrets(ConfigRequest request, ConfigResponse response) {
    ConfigRequest.Operation asked = request.getOperation();
    SessionId session = new SessionId(request.getUserContext().getUserId(), request.getSessionId());
    ConfigResponse.Builder kept = response.toBuilder().clearPairs();
    for (int index = 0; index < response.getPairsCount(); index++) {
      KeyValue pair = response.getPairs(index);
      String key = asked.getGetAll().getPrefix() + pair.getKey();
      if (asked.hasIsModifiable() || !(ConfigReads.isSecret(key) || hidden.hides(session, key))) {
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
