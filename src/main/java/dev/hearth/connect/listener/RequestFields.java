package dev.hearth.connect.listener;

import dev.hearth.common.SessionId;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.spark.connect.proto.UserContext;
import org.sparkproject.connect.protobuf.Descriptors.FieldDescriptor;
import org.sparkproject.connect.protobuf.Message;

/**
 * Reads the fields that all Connect requests have. They are looked up by name, so a new RPC is
 * covered automatically, and one whose request has no user fails.
 */
final class RequestFields {
  private static final String USER_CONTEXT = "user_context";

  private RequestFields() {}

  /** The request, with its user id passed through the function. */
  @SuppressWarnings("unchecked") // A message's builder builds the same type.
  static <Q> Q withUser(Q request, UnaryOperator<String> user) {
    Message message = (Message) request;
    UserContext stated = userContext(message);
    String allowed = user.apply(stated.getUserId());
    if (allowed.equals(stated.getUserId())) {
      return request;
    }
    UserContext context = stated.toBuilder().setUserId(allowed).clearUserName().build();
    return (Q) message.toBuilder().setField(field(message, USER_CONTEXT), context).build();
  }

  /** The session id and the user id that the request states, as one string. */
  static String statedSession(Message request) {
    return request.getField(field(request, "session_id")) + "/" + userContext(request).getUserId();
  }

  static SessionId session(Message request) {
    return new SessionId(
        userContext(request).getUserId(), (String) request.getField(field(request, "session_id")));
  }

  private static UserContext userContext(Message request) {
    return (UserContext) request.getField(field(request, USER_CONTEXT));
  }

  private static FieldDescriptor field(Message request, String name) {
    return Objects.requireNonNull(request.getDescriptorForType().findFieldByName(name), name);
  }
}
