package dev.hearth.connect.listener;

import org.sparkproject.connect.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.sparkproject.connect.grpc.ServerCall;

/**
 * A listener that can reject a message. After that, the service gets no message and no half-close.
 */
abstract class RejectingListener<Q> extends SimpleForwardingServerCallListener<Q> {
  private boolean refused;

  RejectingListener(ServerCall.Listener<Q> service) {
    super(service);
  }

  /** Either passes the message to {@link #delegate}, or closes the call and returns false. */
  abstract boolean passOn(Q request);

  @Override
  public final void onMessage(Q request) {
    refused = refused || !passOn(request);
  }

  /** Tells the service that no more messages come. That is when it serves a single request. */
  void passOnHalfClose() {
    delegate().onHalfClose();
  }

  @Override
  public final void onHalfClose() {
    if (!refused) {
      passOnHalfClose();
    }
  }
}
