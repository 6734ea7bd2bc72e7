package dev.hearth.admin.queries;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.hearth.admin.grpc.Calls;
import dev.hearth.admin.v1.CancelQueryRequest;
import dev.hearth.admin.v1.GetOutputRequest;
import dev.hearth.admin.v1.GetOutputResponse;
import dev.hearth.admin.v1.GetQueryRequest;
import dev.hearth.admin.v1.GetSlotsRequest;
import dev.hearth.admin.v1.GetSlotsResponse;
import dev.hearth.admin.v1.GetUsageRequest;
import dev.hearth.admin.v1.GetUsageResponse;
import dev.hearth.admin.v1.ListQueriesRequest;
import dev.hearth.admin.v1.ListQueriesResponse;
import dev.hearth.admin.v1.QueryInfo;
import dev.hearth.admin.v1.QueryServiceGrpc;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import jakarta.annotation.security.RolesAllowed;

/** Queries, usage, slots and output over gRPC. */
@GrpcService
@Blocking
public class QueryGrpcService extends QueryServiceGrpc.QueryServiceImplBase {
  private final QueryAdministration queries;
  private final UsageAdministration usage;
  private final OutputAdministration output;
  private final Calls calls;
  private final ObjectMapper json;

  QueryGrpcService(
      QueryAdministration queries,
      UsageAdministration usage,
      OutputAdministration output,
      Calls calls,
      ObjectMapper json) {
    this.queries = queries;
    this.usage = usage;
    this.output = output;
    this.calls = calls;
    this.json = json;
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void listQueries(
      ListQueriesRequest request, StreamObserver<ListQueriesResponse> observer) {
    calls.read(
        request,
        observer,
        () -> fill(ListQueriesResponse.newBuilder(), queries.list(search(request))).build());
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getQuery(GetQueryRequest request, StreamObserver<QueryInfo> observer) {
    calls.read(
        request,
        observer,
        () -> fill(QueryInfo.newBuilder(), queries.get(request.getQueryId())).build());
  }

  @Override
  @RolesAllowed({"user", "admin"})
  public void cancelQuery(CancelQueryRequest request, StreamObserver<QueryInfo> observer) {
    calls.change(
        request,
        observer,
        () -> fill(QueryInfo.newBuilder(), queries.cancel(request.getQueryId())).build());
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getUsage(GetUsageRequest request, StreamObserver<GetUsageResponse> observer) {
    calls.read(request, observer, () -> fill(GetUsageResponse.newBuilder(), usage.usage()).build());
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getSlots(GetSlotsRequest request, StreamObserver<GetSlotsResponse> observer) {
    calls.read(request, observer, () -> fill(GetSlotsResponse.newBuilder(), usage.slots()).build());
  }

  /** A viewer gets in, to be told whose token it needs. */
  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getOutput(GetOutputRequest request, StreamObserver<GetOutputResponse> observer) {
    String user = request.hasUser() ? request.getUser() : null;
    calls.read(
        request,
        observer,
        () ->
            fill(
                    GetOutputResponse.newBuilder(),
                    output.output(user, request.getSessionId(), request.getAfter()))
                .build());
  }

  private static QuerySearch search(ListQueriesRequest request) {
    return new QuerySearch(
        request.hasUser() ? request.getUser() : null,
        request.getSessionId(),
        request.getState(),
        request.getPageSize(),
        request.getPageToken());
  }

  /** By way of REST's own JSON, so that a field which the message lacks is an error. */
  private <B extends Message.Builder> B fill(B message, Object view) {
    try {
      JsonFormat.parser().merge(json.writeValueAsString(view), message);
      return message;
    } catch (InvalidProtocolBufferException | JsonProcessingException e) {
      throw new IllegalStateException("REST's answer does not fit its gRPC message", e);
    }
  }
}
