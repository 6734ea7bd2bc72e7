package dev.hearth.admin.secrets;

import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** The body of a PUT. */
@Schema(additionalProperties = Schema.False.class, requiredProperties = "value")
public record SecretBody(
    @Schema(description = "Any text without NUL, of at most 64 KiB as UTF-8.") String value) {
  @Override
  public String toString() {
    return "SecretBody";
  }
}
