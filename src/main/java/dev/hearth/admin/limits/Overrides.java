package dev.hearth.admin.limits;

import dev.hearth.quotas.QuotaValues;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/**
 * The limits and default quotas that were changed through the API, and so override the settings.
 */
public record Overrides(
    @Schema(description = "The names of the changed limits.") List<String> limits,
    @Schema(description = "The names of the changed default quotas.") List<String> quotas,
    QuotaValues configuredQuotas) {
  public Overrides {
    limits = List.copyOf(limits);
    quotas = List.copyOf(quotas);
  }
}
