package dev.hearth.auth;

import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A refused call. Its message is meant for the caller, and repeats nothing that the caller sent.
 */
public final class AccessDeniedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Denial denial;
  private final @Nullable String who;
  private final String text;
  private final @Nullable TokenFault fault;

  private AccessDeniedException(Denial denial, @Nullable String who, String text) {
    this(denial, who, text, null);
  }

  private AccessDeniedException(
      Denial denial, @Nullable String who, String text, @Nullable TokenFault fault) {
    super(text, null, false, false);
    this.denial = denial;
    this.who = who;
    this.text = text;
    this.fault = fault;
  }

  public static AccessDeniedException missingToken() {
    return new AccessDeniedException(
        Denial.MISSING_TOKEN,
        null,
        "This server needs a bearer token. Its operator makes one with: bin/hearth token USER ROLE");
  }

  public static AccessDeniedException invalidToken() {
    return new AccessDeniedException(
        Denial.INVALID_TOKEN, null, "The token is not valid here. Ask the operator for a new one.");
  }

  public static AccessDeniedException invalidToken(TokenFault fault) {
    return new AccessDeniedException(
        Denial.INVALID_TOKEN, null, "The token is not valid here. " + fault.sentence(), fault);
  }

  public static AccessDeniedException expiredToken(@Nullable String who) {
    return new AccessDeniedException(
        Denial.EXPIRED_TOKEN, who, "The token has expired. Get a new one.");
  }

  public static AccessDeniedException missingRole(Caller caller, Permission permission) {
    return new AccessDeniedException(Denial.MISSING_ROLE, caller.name(), needs(permission));
  }

  /** The sentence that names the roles which have the permission. */
  public static String needs(Permission permission) {
    String roles = permission.roles().stream().map(Role::label).collect(Collectors.joining(" or "));
    return "This call needs a token with the role " + roles + ".";
  }

  public static AccessDeniedException foreignPage() {
    return new AccessDeniedException(
        Denial.FOREIGN_CALLER,
        null,
        "A web page of another origin may not call a server that has no authentication.");
  }

  public static AccessDeniedException foreignHost() {
    return new AccessDeniedException(
        Denial.FOREIGN_CALLER,
        null,
        "Without authentication this server answers only its own machine, under a loopback name."
            + " Use localhost or 127.0.0.1, or make a token with: bin/hearth token USER ROLE");
  }

  public static AccessDeniedException providerUnavailable() {
    return new AccessDeniedException(
        Denial.PROVIDER_UNAVAILABLE,
        null,
        "The token cannot be checked, because the identity provider does not answer. Try again.");
  }

  /** The number of the gRPC status code, which Spark's shaded gRPC shares with Quarkus's. */
  public int grpcCode() {
    return denial.grpcCode();
  }

  @Override
  public String getMessage() {
    return text;
  }

  public Denial denial() {
    return denial;
  }

  public @Nullable String who() {
    return who;
  }

  /** What is wrong with a provider's token, in the audit log's spelling. */
  public @Nullable String reason() {
    return fault == null ? null : fault.label();
  }
}
