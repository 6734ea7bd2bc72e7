package dev.hearth.admin.grpc;

import com.google.common.base.CaseFormat;
import com.google.protobuf.Any;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import com.google.protobuf.UnknownFieldSet;
import com.google.rpc.BadRequest;
import com.google.rpc.Status;
import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.errors.CallStatus;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.StreamObserver;
import jakarta.inject.Singleton;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs a unary call, and turns its failure into a standard status. */
@Singleton
public final class Calls {
  private final AdminAudit audit;

  Calls(AdminAudit audit) {
    this.audit = audit;
  }

  public <T> void read(Message request, StreamObserver<T> observer, Supplier<T> call) {
    answer(request, observer, call, why -> {});
  }

  /** As {@link #read}, and a failure is audited. */
  public <T> void change(Message request, StreamObserver<T> observer, Supplier<T> call) {
    answer(request, observer, call, why -> audit.refused(method(request), target(request), why));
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

  // A newer client's field may narrow a change, and to ignore it would widen that change.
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

  // No request has a field for a value or a token.
  private static String target(Message request) {
    Message known =
        request.toBuilder().setUnknownFields(UnknownFieldSet.getDefaultInstance()).build();
    return TextFormat.printer().emittingSingleLine(true).printToString(known).strip();
  }

  /** Each method's request is named after it. */
  private static String method(Message request) {
    return request.getDescriptorForType().getName().replaceFirst("Request$", "");
  }
}
