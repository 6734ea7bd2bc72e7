package dev.hearth.connect.listener;

import dev.hearth.connect.DeepPlans;
import java.io.InputStream;
import org.apache.spark.sql.connect.utils.ErrorUtils$;
import org.sparkproject.connect.grpc.Metadata;
import org.sparkproject.connect.grpc.MethodDescriptor;
import org.sparkproject.connect.grpc.MethodDescriptor.Marshaller;
import org.sparkproject.connect.grpc.ServerCall;
import org.sparkproject.connect.grpc.ServerCallHandler;
import org.sparkproject.connect.grpc.ServerInterceptor;
import org.sparkproject.connect.grpc.ServerMethodDefinition;
import org.sparkproject.connect.grpc.ServerServiceDefinition;
import org.sparkproject.connect.grpc.StatusRuntimeException;
import org.sparkproject.connect.grpc.protobuf.StatusProto;
import scala.Option;

/**
 * Tells a client why its request could not be parsed. gRPC reports any exception of a marshaller as
 * "Application error processing RPC". So the marshaller returns the exception in place of the
 * message, and this interceptor, which must see messages first, closes the call with it.
 */
final class UnreadableRequests implements ServerInterceptor {
  /** The same service, whose marshallers return their failures. */
  @SuppressWarnings("unchecked") // No handler gets a message of another type.
  static ServerServiceDefinition keepingFailures(ServerServiceDefinition service) {
    ServerServiceDefinition.Builder changed =
        ServerServiceDefinition.builder(service.getServiceDescriptor().getName());
    for (ServerMethodDefinition<?, ?> one : service.getMethods()) {
      var method = (ServerMethodDefinition<Object, Object>) one;
      MethodDescriptor<Object, Object> descriptor = method.getMethodDescriptor();
      changed.addMethod(
          descriptor.toBuilder()
              .setRequestMarshaller(new KeepingFailures(descriptor.getRequestMarshaller()))
              .build(),
          method.getServerCallHandler());
    }
    return changed.build();
  }

  private record KeepingFailures(Marshaller<Object> inner) implements Marshaller<Object> {
    @Override
    public InputStream stream(Object message) {
      return inner.stream(message);
    }

    @Override
    public Object parse(InputStream bytes) {
      try {
        return inner.parse(bytes);
      } catch (StatusRuntimeException e) {
        return DeepPlans.explains(e) ? tooDeep() : e;
      } catch (StackOverflowError e) {
        return tooDeep();
      }
    }

    private static StatusRuntimeException tooDeep() {
      return StatusProto.toStatusRuntimeException(
          ErrorUtils$.MODULE$.buildStatusFromThrowable(DeepPlans.error(), Option.empty()));
    }
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    return new RejectingListener<>(next.startCall(call, headers)) {
      @Override
      boolean passOn(Q request) {
        if (request instanceof StatusRuntimeException failure) {
          Metadata trailers = failure.getTrailers();
          call.close(failure.getStatus(), trailers == null ? new Metadata() : trailers);
          return false;
        }
        delegate().onMessage(request);
        return true;
      }
    };
  }
}
