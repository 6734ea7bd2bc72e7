package dev.hearth.admin.grpc;

import dev.hearth.auth.gate.AdminPortGuard;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.quarkus.grpc.auth.AuthExceptionHandler;
import io.quarkus.grpc.auth.AuthExceptionHandlerProvider;
import io.quarkus.security.ForbiddenException;
import jakarta.inject.Singleton;

/** Says why {@code @RolesAllowed} refused an RPC. Quarkus's own answer is a bare status. */
@Singleton
class MissingRole implements AuthExceptionHandlerProvider {
  @Override
  public <Q, A> AuthExceptionHandler<Q, A> createHandler(
      ServerCall.Listener<Q> listener, ServerCall<Q, A> call, Metadata headers) {
    return new AuthExceptionHandler<>(listener, call, headers) {
      @Override
      protected void handleException(Throwable failure, ServerCall<Q, A> failed, Metadata sent) {
        if (failure instanceof ForbiddenException) {
          String rpc = failed.getMethodDescriptor().getFullMethodName();
          String why = AdminPortGuard.missingRole(rpc.matches(".*/(Get|List|Preview)\\w*"));
          failed.close(Status.PERMISSION_DENIED.withDescription(why), new Metadata());
        } else {
          super.handleException(failure, failed, sent);
        }
      }
    };
  }

  @Override
  public int getPriority() {
    return DEFAULT_PRIORITY + 1;
  }
}
