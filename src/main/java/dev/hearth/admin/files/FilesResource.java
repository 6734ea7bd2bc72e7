package dev.hearth.admin.files;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;
import static jakarta.ws.rs.core.MediaType.APPLICATION_OCTET_STREAM;
import static jakarta.ws.rs.core.MediaType.WILDCARD;
import static org.eclipse.microprofile.openapi.annotations.enums.ParameterIn.QUERY;

import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.rest.QueryParameters;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SafeText;
import dev.hearth.errors.CallStatus;
import dev.hearth.transfer.FileTooLargeException;
import dev.hearth.transfer.HomeEntry;
import dev.hearth.transfer.HomeFiles;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jboss.resteasy.reactive.RestPath;

/** The caller's home over REST. The path is a parameter only for the OpenAPI document. */
@Path(FilesResource.ROOT)
@RolesAllowed({"user", "gateway", "admin"})
public class FilesResource {
  static final String ROOT = "/api/v1/files";

  private static final String USER =
      "Whose home, if not the caller's. For a gateway, or on a server without authentication.";
  private static final String FORMAT = "With zip, a folder comes as an archive of all it holds.";

  private final HomeFiles files;
  private final FileCall call;
  private final QueryParameters query;
  private final AdminAudit audit;

  FilesResource(HomeFiles files, FileCall call, QueryParameters query, AdminAudit audit) {
    this.files = files;
    this.call = call;
    this.query = query;
    this.audit = audit;
  }

  @GET
  @Produces(WILDCARD)
  @Operation(summary = "List the caller's home, or download all of it")
  @Parameter(name = "user", in = QUERY, description = USER)
  @Parameter(name = "format", in = QUERY, description = FORMAT)
  @APIResponse(
      responseCode = "200",
      description = "The listing or the archive.",
      content = {
        @Content(mediaType = APPLICATION_JSON, schema = @Schema(implementation = FolderView.class)),
        @Content(mediaType = Downloads.ZIP)
      })
  public Response getHomeFiles() {
    return get();
  }

  @GET
  @Path("{path:.+}")
  @Produces(WILDCARD)
  @Operation(summary = "Download a file, or list or download a folder")
  @Parameter(name = "user", in = QUERY, description = USER)
  @Parameter(name = "format", in = QUERY, description = FORMAT)
  @APIResponse(
      responseCode = "200",
      description = "The file, or the folder's listing or archive.",
      content = {
        @Content(mediaType = APPLICATION_OCTET_STREAM),
        @Content(mediaType = APPLICATION_JSON, schema = @Schema(implementation = FolderView.class)),
        @Content(mediaType = Downloads.ZIP)
      })
  public Response getFile(@RestPath String path) {
    return get();
  }

  @PUT
  @Path("{path:.+}")
  @Consumes({APPLICATION_OCTET_STREAM, WILDCARD})
  @Operation(summary = "Store the body as a file, whole or not at all, and make its folders")
  @Parameter(name = "user", in = QUERY, description = USER)
  @APIResponse(responseCode = "204", description = "The file is on disk.")
  public void putFile(@RestPath String path, InputStream body) {
    call.beginTransfer();
    try {
      InputStream content = call.failingIfCancelled(body);
      var file = files.write(call.user(), call.path(), content, call.announcedBytes());
      audit.record("PutFile", file.toString(), "stored");
    } catch (FileTooLargeException e) {
      throw new AdminException(CallStatus.TOO_LARGE, null, e.getMessage());
    } catch (IOException e) {
      throw failed("The file could not be stored", e);
    }
  }

  @DELETE
  @Path("{path:.+}")
  @Operation(summary = "Delete a file, or a folder with all that it holds")
  @Parameter(name = "user", in = QUERY, description = USER)
  public void deleteFile(@RestPath String path) {
    try {
      audit.record("DeleteFile", files.delete(call.user(), call.path()).toString(), "deleted");
    } catch (NoSuchFileException e) {
      throw notFound();
    } catch (IOException e) {
      throw failed("Not all of it could be deleted", e);
    }
  }

  private Response get() {
    String format = query.optional("format");
    try {
      HomeEntry entry = files.find(call.user(), call.path());
      if (format == null && entry.isFolder()) {
        var items = entry.children().stream().map(FolderView.Item::of).toList();
        return Response.ok(new FolderView(items), APPLICATION_JSON).build();
      }
      if (format != null && !(format.equals("zip") && entry.isFolder())) {
        throw new InvalidFieldException("format", "can only be zip, and only for a folder");
      }
      call.beginTransfer();
      return entry.isFolder()
          ? Downloads.ofFolder(entry)
          : Downloads.ofFile(entry.name(), call.hold(entry.open()));
    } catch (NoSuchFileException e) {
      throw notFound();
    } catch (IOException e) {
      throw failed("It could not be read", e);
    }
  }

  private static AdminException notFound() {
    return new AdminException(CallStatus.NOT_FOUND, null, "The home has no such file or folder.");
  }

  /** The cause names only paths among the homes, and a full disk is the caller's to know. */
  private static AdminException failed(String what, IOException cause) {
    return new AdminException(
        CallStatus.INTERNAL, null, "%s (%s).".formatted(what, SafeText.escape(cause.toString())));
  }
}
