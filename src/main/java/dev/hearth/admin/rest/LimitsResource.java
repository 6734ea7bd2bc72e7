package dev.hearth.admin.rest;

import dev.hearth.admin.AdminException;
import dev.hearth.admin.AdminException.Kind;
import dev.hearth.admin.Administration;
import dev.hearth.admin.LimitsChange;
import dev.hearth.admin.LimitsView;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;

/** The limits over REST. */
@Path("/api/v1/limits")
public class LimitsResource {
  private static final int MAX_BODY_BYTES = 16_384;

  private final Administration administration;

  LimitsResource(Administration administration) {
    this.administration = administration;
  }

  @GET
  public LimitsView get(HttpServerRequest request) {
    Query.requireEmpty(request);
    return administration.getLimits();
  }

  @PATCH
  @Consumes({MediaType.APPLICATION_JSON, "application/merge-patch+json"})
  public LimitsView update(InputStream body, HttpServerRequest request) {
    boolean dryRun = Query.of(request, "dryRun").flag("dryRun");
    return administration.updateLimits(LimitsChange.parse(read(body)), dryRun);
  }

  @DELETE
  public LimitsView reset(HttpServerRequest request) {
    Query.requireEmpty(request);
    return administration.resetLimits();
  }

  private static byte[] read(InputStream body) {
    byte[] bytes;
    try {
      bytes = body.readNBytes(MAX_BODY_BYTES + 1);
    } catch (IOException e) {
      throw AdminException.invalid("body", "did not arrive whole");
    }
    if (bytes.length > MAX_BODY_BYTES) {
      throw new AdminException(Kind.TOO_LARGE, "body", "is over " + MAX_BODY_BYTES + " bytes");
    }
    return bytes;
  }
}
