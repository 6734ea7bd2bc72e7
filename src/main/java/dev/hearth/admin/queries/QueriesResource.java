package dev.hearth.admin.queries;

import static org.eclipse.microprofile.openapi.annotations.enums.ParameterIn.QUERY;

import dev.hearth.admin.queries.QueryAdministration.QueryPage;
import dev.hearth.admin.queries.UsageAdministration.SlotsView;
import dev.hearth.admin.queries.UsageAdministration.UsageView;
import dev.hearth.admin.rest.QueryParameters;
import dev.hearth.common.InvalidFieldException;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestPath;

/** Queries, usage and slots over REST. */
@Path("/api/v1")
public class QueriesResource {
  private final QueryAdministration queries;
  private final UsageAdministration usage;
  private final QueryParameters query;

  QueriesResource(QueryAdministration queries, UsageAdministration usage, QueryParameters query) {
    this.queries = queries;
    this.usage = usage;
    this.query = query;
  }

  @GET
  @Path("queries")
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "List the running queries and those in the history, newest first")
  @Parameter(name = "user", in = QUERY, description = "Only this user's, which may be empty.")
  @Parameter(name = "sessionId", in = QUERY, description = "A session's id, or its start.")
  @Parameter(name = "state", in = QUERY, description = "running, finished, failed or cancelled.")
  @Parameter(name = "appName", in = QUERY, description = "The whole appName of its session.")
  @Parameter(name = "tag", in = QUERY, description = "One of its tags.")
  @Parameter(name = "pageToken", in = QUERY, description = "The nextPageToken of the page before.")
  @Parameter(
      name = "pageSize",
      in = QUERY,
      schema = @Schema(type = SchemaType.INTEGER, format = "int32", minimum = "0"),
      description = "100 if absent or zero, and 1000 if greater than that.")
  public QueryPage listQueries() {
    return queries.list(
        new QuerySearch(
            query.optional("user"),
            query.text("sessionId"),
            query.text("state"),
            query.text("appName"),
            query.text("tag"),
            query.integer("pageSize"),
            query.text("pageToken")));
  }

  @GET
  @Path("queries/{queryId}")
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "Show a query with its plan, its progress and what it waits for")
  public QueryView getQuery(@RestPath String queryId) {
    return queries.get(queryId);
  }

  @POST
  @Path("queries/{queryId}/cancel")
  @RolesAllowed({"user", "admin"})
  @Operation(summary = "Cancel one query. One that has ended stays as it is")
  public QueryView cancelQuery(@RestPath String queryId) {
    return queries.cancel(queryId);
  }

  @GET
  @Path("usage")
  @RolesAllowed({"user", "viewer", "admin"})
  @Operation(summary = "Show what each user's queries have cost")
  @Parameter(
      name = "since",
      in = QUERY,
      schema = @Schema(type = SchemaType.STRING, format = "date-time"),
      description = "Sums the kept queries that began since then. If absent, all since the start.")
  public UsageView getUsage() {
    String since = query.text("since");
    try {
      return usage.usage(since.isEmpty() ? null : Instant.parse(since));
    } catch (DateTimeParseException e) {
      throw new InvalidFieldException("since", "must be a time such as 2026-01-31T00:00:00Z");
    }
  }

  @GET
  @Path("slots")
  @RolesAllowed({"viewer", "admin"})
  @Operation(summary = "Show who holds the task slots, and who waits for them")
  public SlotsView getSlots() {
    return usage.slots();
  }
}
