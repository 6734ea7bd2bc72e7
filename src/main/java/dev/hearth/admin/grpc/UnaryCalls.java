package dev.hearth.admin.grpc;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.CaseFormat;
import com.google.protobuf.Any;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.util.JsonFormat;
import com.google.rpc.BadRequest;
import com.google.rpc.Status;
import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.sessions.SessionAdministration;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SessionId;
import dev.hearth.errors.CallStatus;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.StreamObserver;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a unary call, and turns its failure into a standard status. */
@Singleton
public final class UnaryCalls {
  private final AdminAudit audit;
  private final ObjectMapper json;

  UnaryCalls(AdminAudit audit, ObjectMapper json) {
    this.audit = audit;
    this.json = json;
  }

  /**
   * Answers with what the call returns.
   *
   * @param type the default instance of the response
   * @param call returns the response, or the record that REST answers with
   */
  public <T extends Message> void read(
      Message request, StreamObserver<T> observer, T type, Supplier<?> call) {
    answer(request, observer, () -> toMessage(call.get(), type), why -> {});
  }

  /** Like {@link #read}, and writes a failure to the audit log. */
  public <T extends Message> void change(
      Message request, StreamObserver<T> observer, T type, Supplier<?> call) {
    answer(
        request,
        observer,
        () -> toMessage(call.get(), type),
        why -> audit.refused(method(request), target(request), why));
  }

  /** For a change whose response has no fields. */
  public <T extends Message> void perform(
      Message request, StreamObserver<T> observer, T empty, Runnable call) {
    change(
        request,
        observer,
        empty,
        () -> {
          call.run();
          return empty;
        });
  }

  /** The request's field {@code user}, or null if it is absent. The empty user id is a real one. */
  public static @Nullable String user(Message request) {
    FieldDescriptor user = request.getDescriptorForType().findFieldByName("user");
    return request.hasField(user) ? (String) request.getField(user) : null;
  }

  /** The session that the request's fields {@code user} and {@code session_id} name. */
  public static SessionId session(Message request) {
    FieldDescriptor id = request.getDescriptorForType().findFieldByName("session_id");
    return SessionAdministration.session(user(request), (String) request.getField(id));
  }

  /** Converts through REST's JSON, so a field that the .proto file lacks fails the call. */
  @SuppressWarnings("unchecked") // A message's builder builds the same type.
  private <T extends Message> T toMessage(Object answer, T type) {
    if (type.getClass().isInstance(answer)) {
      return (T) answer;
    }
    Message.Builder message = type.newBuilderForType();
    try {
      JsonFormat.parser().merge(json.writeValueAsString(answer), message);
    } catch (IOException e) {
      throw new IllegalStateException("REST's answer does not fit its gRPC message", e);
    }
    return (T) message.build();
  }

  private static <T> void answer(
      Message request, StreamObserver<T> observer, Supplier<T> call, Consumer<String> onFailure) {
    T response;
    try {
      refuseUnknownFields(request);
      response = call.get();
    } catch (RuntimeException e) {
      Status status = status(AdminException.of(e, method(request)));
      onFailure.accept(status.getMessage());
      observer.onError(StatusProto.toStatusRuntimeException(status));
      return;
    }
    observer.onNext(response);
    observer.onCompleted();
  }

  // A newer client may send a field that narrows a change. Ignoring it would change too much.
  private static void refuseUnknownFields(Message message) {
    Set<Integer> numbers = message.getUnknownFields().asMap().keySet();
    if (!numbers.isEmpty()) {
      throw new InvalidFieldException(
          "#" + numbers.iterator().next(),
          "is not a field of " + message.getDescriptorForType().getName());
    }
    for (Object value : message.getAllFields().values()) {
      if (value instanceof Message nested) {
        refuseUnknownFields(nested);
      }
    }
  }

  private static Status status(AdminException failure) {
    Status.Builder status = Status.newBuilder().setCode(failure.status().grpcCode().value());
    InvalidFieldException fault = failure.fault();
    if (fault.field() == null) {
      return status.setMessage(fault.complaint()).build();
    }
    String field = CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, fault.field());
    if (failure.status() == CallStatus.INVALID) {
      BadRequest.Builder details = BadRequest.newBuilder();
      details.addFieldViolationsBuilder().setField(field).setDescription(fault.complaint());
      status.addDetails(Any.pack(details.build()));
    }
    return status.setMessage(field + " " + fault.complaint()).build();
  }

  // Only a field that is named "value" holds a secret. No request has one for a token.
  private static String target(Message request) {
    Message.Builder known =
        request.toBuilder().setUnknownFields(UnknownFieldSet.getDefaultInstance());
    FieldDescriptor value = request.getDescriptorForType().findFieldByName("value");
    if (value != null) {
      known.clearField(value);
    }
    return TextFormat.printer().emittingSingleLine(true).printToString(known).strip();
  }

  /** The RPC's name, which is its request's name without "Request". */
  private static String method(Message request) {
    return request.getDescriptorForType().getName().replaceFirst("Request$", "");
  }
}
