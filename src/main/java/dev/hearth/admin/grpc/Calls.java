package dev.hearth.admin.grpc;

import com.google.common.base.CaseFormat;
import com.google.protobuf.Any;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import com.google.protobuf.UnknownFieldSet;
import com.google.rpc.BadRequest;
import com.google.rpc.Status;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.AdminException.Kind;
import dev.hearth.admin.Administration;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.StreamObserver;
import java.util.Set;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Runs a unary call, and turns its failure into a standard status. */
final class Calls {
  private static final Logger LOG = Logger.getLogger(Calls.class);

  private final Administration administration;

  Calls(Administration administration) {
    this.administration = administration;
  }

  <T> void answer(Message request, StreamObserver<T> observer, Supplier<T> call) {
    T response;
    try {
      refuseUnknownFields(request);
      response = call.get();
    } catch (AdminException e) {
      fail(request, observer, e);
      return;
    } catch (RuntimeException e) {
      LOG.errorf(e, "%s failed", method(request));
      fail(request, observer, AdminException.unexpected());
      return;
    }
    observer.onNext(response);
    observer.onCompleted();
  }

  // A newer client's field may narrow a change, and to ignore it would widen that change.
  private static void refuseUnknownFields(Message request) {
    Set<Integer> numbers = request.getUnknownFields().asMap().keySet();
    if (!numbers.isEmpty()) {
      throw AdminException.invalid(
          "#" + numbers.iterator().next(),
          "is not a field of " + request.getDescriptorForType().getName());
    }
  }

  private void fail(Message request, StreamObserver<?> observer, AdminException failure) {
    Status status = status(failure);
    String method = method(request);
    if (!method.startsWith("Get") && !method.startsWith("List")) {
      administration.refused(method, target(request), status.getMessage());
    }
    observer.onError(StatusProto.toStatusRuntimeException(status));
  }

  private static Status status(AdminException failure) {
    Status.Builder status = Status.newBuilder().setCode(failure.kind().grpcCode().value());
    if (failure.field().isEmpty()) {
      return status.setMessage(failure.complaint()).build();
    }
    String field = CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, failure.field().get());
    if (failure.kind() == Kind.INVALID) {
      BadRequest.Builder details = BadRequest.newBuilder();
      details.addFieldViolationsBuilder().setField(field).setDescription(failure.complaint());
      status.addDetails(Any.pack(details.build()));
    }
    return status.setMessage(field + " " + failure.complaint()).build();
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
