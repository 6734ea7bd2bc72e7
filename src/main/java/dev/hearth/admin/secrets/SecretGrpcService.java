package dev.hearth.admin.secrets;

import dev.hearth.admin.grpc.UnaryCalls;
import dev.hearth.admin.v1.DeleteSecretRequest;
import dev.hearth.admin.v1.DeleteSecretResponse;
import dev.hearth.admin.v1.ListSecretsRequest;
import dev.hearth.admin.v1.ListSecretsResponse;
import dev.hearth.admin.v1.PutSecretRequest;
import dev.hearth.admin.v1.PutSecretResponse;
import dev.hearth.admin.v1.SecretServiceGrpc;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import jakarta.annotation.security.RolesAllowed;

/** The secrets over gRPC. */
@GrpcService
@Blocking
public class SecretGrpcService extends SecretServiceGrpc.SecretServiceImplBase {
  private final SecretAdministration secrets;
  private final UnaryCalls calls;

  SecretGrpcService(SecretAdministration secrets, UnaryCalls calls) {
    this.secrets = secrets;
    this.calls = calls;
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void listSecrets(ListSecretsRequest in, StreamObserver<ListSecretsResponse> out) {
    calls.read(in, out, ListSecretsResponse.getDefaultInstance(), secrets::list);
  }

  @Override
  @RolesAllowed({"user", "admin"})
  public void putSecret(PutSecretRequest in, StreamObserver<PutSecretResponse> out) {
    calls.perform(
        in,
        out,
        PutSecretResponse.getDefaultInstance(),
        () -> secrets.put(in.getName(), in.hasValue() ? in.getValue() : null));
  }

  @Override
  @RolesAllowed({"user", "admin"})
  public void deleteSecret(DeleteSecretRequest in, StreamObserver<DeleteSecretResponse> out) {
    calls.perform(
        in, out, DeleteSecretResponse.getDefaultInstance(), () -> secrets.delete(in.getName()));
  }
}
