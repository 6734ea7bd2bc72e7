package dev.hearth.session;

import org.sparkproject.connect.grpc.Status;

/** Refuses a session with a chosen gRPC status. A Spark error would always be sent as INTERNAL. */
public final class SessionRefused extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Status.Code code;

  public SessionRefused(Status.Code code, String message) {
    super(message);
    this.code = code;
  }

  public static SessionRefused ofKeptStream() {
    return new SessionRefused(
        Status.Code.FAILED_PRECONDITION,
        "This session id is reserved for a kept stream. Use another, and find the stream in"
            + " spark.streams.active.");
  }

  public Status.Code code() {
    return code;
  }
}
