package dev.hearth.admin.streams;

import dev.hearth.admin.grpc.UnaryCalls;
import dev.hearth.admin.v1.DeleteStreamRequest;
import dev.hearth.admin.v1.DeleteStreamResponse;
import dev.hearth.admin.v1.ListStreamsRequest;
import dev.hearth.admin.v1.ListStreamsResponse;
import dev.hearth.admin.v1.StreamServiceGrpc;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import jakarta.annotation.security.RolesAllowed;

/** Kept streams over gRPC. */
@GrpcService
@Blocking
public class StreamGrpcService extends StreamServiceGrpc.StreamServiceImplBase {
  private final StreamAdministration streams;
  private final UnaryCalls calls;

  StreamGrpcService(StreamAdministration streams, UnaryCalls calls) {
    this.streams = streams;
    this.calls = calls;
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void listStreams(ListStreamsRequest in, StreamObserver<ListStreamsResponse> out) {
    calls.read(in, out, ListStreamsResponse.getDefaultInstance(), streams::list);
  }

  @Override
  @RolesAllowed({"user", "admin"})
  public void deleteStream(DeleteStreamRequest in, StreamObserver<DeleteStreamResponse> out) {
    calls.perform(
        in,
        out,
        DeleteStreamResponse.getDefaultInstance(),
        () -> streams.delete(UnaryCalls.user(in), in.getName()));
  }
}
