package dev.hearth.admin;

import io.grpc.Status;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failed admin call, in words that are safe to show to its caller. */
public final class AdminException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Ties each kind of failure to its status in both protocols. */
  public enum Kind {
    INVALID(400, Status.Code.INVALID_ARGUMENT),
    NOT_FOUND(404, Status.Code.NOT_FOUND),
    TOO_LARGE(413, Status.Code.RESOURCE_EXHAUSTED),
    INTERNAL(500, Status.Code.INTERNAL);

    private final int httpStatus;
    private final Status.Code grpcCode;

    Kind(int httpStatus, Status.Code grpcCode) {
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

  private final Kind kind;
  private final @Nullable String field;
  private final String complaint;

  /**
   * Describes a failure so that each protocol can spell the field in its own way.
   *
   * @param field the field at fault as JSON spells it, if there is one
   * @param complaint what follows the field's name in the message, or else the whole message
   */
  public AdminException(Kind kind, @Nullable String field, String complaint) {
    super(field == null ? complaint : field + " " + complaint, null, false, false);
    this.kind = kind;
    this.field = field;
    this.complaint = complaint;
  }

  public static AdminException invalid(String field, String complaint) {
    return new AdminException(Kind.INVALID, field, complaint);
  }

  /** Stands in for an exception whose own text must stay in the log. */
  public static AdminException unexpected() {
    return new AdminException(Kind.INTERNAL, null, "The call failed. The server's log says why.");
  }

  public Kind kind() {
    return kind;
  }

  public Optional<String> field() {
    return Optional.ofNullable(field);
  }

  public String complaint() {
    return complaint;
  }
}
