package dev.hearth.admin.queries;

import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import dev.hearth.admin.grpc.UnaryCalls;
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
import dev.hearth.common.InvalidFieldException;
import io.grpc.stub.StreamObserver;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import jakarta.annotation.security.RolesAllowed;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Queries, usage, slots and output over gRPC. */
@GrpcService
@Blocking
public class QueryGrpcService extends QueryServiceGrpc.QueryServiceImplBase {
  private final QueryAdministration queries;
  private final UsageAdministration usage;
  private final OutputAdministration output;
  private final UnaryCalls calls;

  QueryGrpcService(
      QueryAdministration queries,
      UsageAdministration usage,
      OutputAdministration output,
      UnaryCalls calls) {
    this.queries = queries;
    this.usage = usage;
    this.output = output;
    this.calls = calls;
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void listQueries(ListQueriesRequest in, StreamObserver<ListQueriesResponse> out) {
    calls.read(in, out, ListQueriesResponse.getDefaultInstance(), () -> queries.list(search(in)));
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getQuery(GetQueryRequest in, StreamObserver<QueryInfo> out) {
    calls.read(in, out, QueryInfo.getDefaultInstance(), () -> queries.get(in.getQueryId()));
  }

  @Override
  @RolesAllowed({"user", "admin"})
  public void cancelQuery(CancelQueryRequest in, StreamObserver<QueryInfo> out) {
    calls.change(in, out, QueryInfo.getDefaultInstance(), () -> queries.cancel(in.getQueryId()));
  }

  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getUsage(GetUsageRequest in, StreamObserver<GetUsageResponse> out) {
    calls.read(in, out, GetUsageResponse.getDefaultInstance(), () -> usage.usage(since(in)));
  }

  @Override
  @RolesAllowed({"viewer", "admin"})
  public void getSlots(GetSlotsRequest in, StreamObserver<GetSlotsResponse> out) {
    calls.read(in, out, GetSlotsResponse.getDefaultInstance(), usage::slots);
  }

  /** Viewers pass the role check only to get an error that says whose token they need. */
  @Override
  @RolesAllowed({"user", "viewer", "admin"})
  public void getOutput(GetOutputRequest in, StreamObserver<GetOutputResponse> out) {
    calls.read(
        in,
        out,
        GetOutputResponse.getDefaultInstance(),
        () -> output.output(UnaryCalls.user(in), in.getSessionId(), in.getAfter()));
  }

  private static @Nullable Instant since(GetUsageRequest request) {
    Timestamp since = request.getSince();
    if (!Timestamps.isValid(since)) {
      throw new InvalidFieldException("since", "is not a valid time");
    }
    return request.hasSince() ? Instant.ofEpochSecond(since.getSeconds(), since.getNanos()) : null;
  }

  private static QuerySearch search(ListQueriesRequest request) {
    return new QuerySearch(
        UnaryCalls.user(request),
        request.getSessionId(),
        request.getState(),
        request.getAppName(),
        request.getTag(),
        request.getPageSize(),
        request.getPageToken());
  }
}
