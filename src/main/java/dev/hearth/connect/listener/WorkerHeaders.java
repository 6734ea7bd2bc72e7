package dev.hearth.connect.listener;

import java.util.regex.Pattern;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;

/**
 * Removes Hearth's own headers from a client's call. With them a stream's worker gets its stream's
 * snapshot and is freed from the time quota, so they count only on the port for callbacks.
 */
final class WorkerHeaders implements ServerInterceptor {
  /** A name that ends in -bin is of another type in gRPC, and Hearth reads none of those. */
  private static final Pattern OWN = Pattern.compile("x-hearth-[a-z0-9-]+(?<!-bin)");

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    for (String name : headers.keys()) {
      if (OWN.matcher(name).matches()) {
        headers.discardAll(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER));
      }
    }
    return next.startCall(call, headers);
  }
}
