package dev.hearth.errors;

import io.grpc.Status;

/** Ties each way in which a call can fail to its status in both protocols. */
public enum CallStatus {
  INVALID(400, Status.Code.INVALID_ARGUMENT),
  UNAUTHENTICATED(401, Status.Code.UNAUTHENTICATED),
  FORBIDDEN(403, Status.Code.PERMISSION_DENIED),
  NOT_FOUND(404, Status.Code.NOT_FOUND),
  IN_USE(409, Status.Code.FAILED_PRECONDITION),
  TOO_LARGE(413, Status.Code.RESOURCE_EXHAUSTED),
  INTERNAL(500, Status.Code.INTERNAL),
  UNAVAILABLE(503, Status.Code.UNAVAILABLE);

  private final int httpStatus;
  private final Status.Code grpcCode;

  CallStatus(int httpStatus, Status.Code grpcCode) {
    this.httpStatus = httpStatus;
    this.grpcCode = grpcCode;
  }

  public int httpStatus() {
    return httpStatus;
  }

  public Status.Code grpcCode() {
    return grpcCode;
  }
}
