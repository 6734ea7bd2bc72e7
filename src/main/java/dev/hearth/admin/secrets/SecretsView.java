package dev.hearth.admin.secrets;

import java.time.Instant;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** The secrets on which the caller has some right, by name. */
@Schema(name = "Secrets")
public record SecretsView(List<Secret> secrets) {
  public SecretsView {
    secrets = List.copyOf(secrets);
  }

  /** One secret, without its value. */
  public record Secret(
      String name,
      @Schema(description = "A user or a group. Empty if it belongs to the admins.") String owner,
      Instant updateTime) {}
}
