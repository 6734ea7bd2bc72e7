package dev.hearth.admin.tables;

import static org.eclipse.microprofile.openapi.annotations.enums.ParameterIn.QUERY;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.hearth.access.owners.TableListing;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.CallerRights;
import dev.hearth.admin.Paging;
import dev.hearth.admin.rest.QueryParameters;
import dev.hearth.engine.Engine;
import dev.hearth.errors.CallStatus;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.rights.ShownGrant;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** The tables that the caller has a right on. Grants are changed in SQL. */
@Path("/api/v1/tables")
public class TablesResource {
  /** One page, in the order of the names. */
  public record TablePage(
      List<TableView> tables,
      @Schema(description = "Empty on the last page.") String nextPageToken) {}

  /** A row of hearth.system.tables. */
  @Schema(
      name = "Table",
      requiredProperties = {"database", "name", "format", "owner"})
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record TableView(
      String database,
      String name,
      @Schema(description = "view for a view.") String format,
      @Schema(description = "Empty for the admins.") String owner,
      @Nullable String comment,
      @Nullable String lastWriter,
      @Nullable Instant lastWriteTime) {
    static TableView of(TableListing.Listed table) {
      return new TableView(
          table.database(),
          table.name(),
          table.format(),
          table.owner(),
          table.comment(),
          table.lastWriter(),
          table.lastWriteTime());
    }
  }

  /** The rows of SHOW GRANTS. */
  public record GrantList(List<ShownGrant> grants) {}

  private final TableListing listing;
  private final Rights rights;
  private final CallerRights caller;
  private final QueryParameters query;
  private final Engine engine;

  TablesResource(
      TableListing listing,
      Rights rights,
      CallerRights caller,
      QueryParameters query,
      Engine engine) {
    this.listing = listing;
    this.rights = rights;
    this.caller = caller;
    this.query = query;
    this.engine = engine;
  }

  @GET
  @RolesAllowed({"user", "admin"})
  @Operation(summary = "List the tables and views on which the caller has a right")
  @Parameter(name = "search", in = QUERY, description = "A part of database.name.")
  @Parameter(name = "pageToken", in = QUERY, description = "The nextPageToken of the page before.")
  @Parameter(
      name = "pageSize",
      in = QUERY,
      schema = @Schema(type = SchemaType.INTEGER, format = "int32", minimum = "0"),
      description = "100 if absent or zero, and 1000 if greater than that.")
  public TablePage listTables() {
    int size = Paging.size(query.integer("pageSize"));
    String search = query.text("search").strip().toLowerCase(Locale.ROOT);
    String token = query.text("pageToken");
    Securable after =
        token.isEmpty() ? Securable.ofDatabase("") : Paging.key(token, " ", Securable::ofTable);
    List<Securable> found =
        listing.seenBy(actor()).stream()
            .filter(table -> table.compareTo(after) > 0 && table.fullName().contains(search))
            .toList();
    List<Securable> page = found.subList(0, Math.min(size, found.size()));
    return new TablePage(
        listing.describe(page).stream().map(TableView::of).toList(),
        found.size() > size
            ? Paging.token(" ", page.get(size - 1).database(), page.get(size - 1).name())
            : "");
  }

  @GET
  @Path("{database}/{name}/grants")
  @RolesAllowed({"user", "admin"})
  @Operation(summary = "Show a table's grants. One who does not manage it sees only their own")
  public GrantList listGrants(@RestPath String database, @RestPath String name) {
    Securable table = Securable.ofTable(database, name);
    if (!listing.isSeenBy(actor(), table)) {
      throw new AdminException(
          CallStatus.NOT_FOUND, "name", "names no table on which you have a right");
    }
    return new GrantList(rights.grantsShown(actor(), table));
  }

  private Actor actor() {
    if (engine.state() == Engine.State.STARTING || engine.state() == Engine.State.STOPPED) {
      throw new AdminException(
          CallStatus.UNAVAILABLE, null, "Spark is not running. Try again shortly.");
    }
    return caller.actor();
  }
}
