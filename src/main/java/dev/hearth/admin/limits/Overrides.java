package dev.hearth.admin.limits;

import dev.hearth.quotas.QuotaValues;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** What an operator has changed, and so beats its setting, even while the two are equal. */
public record Overrides(
    @Schema(description = "The names of the changed limits.") List<String> limits,
    @Schema(description = "The names of the changed default quotas.") List<String> quotas,
    QuotaValues configuredQuotas) {
  public Overrides {
    limits = List.copyOf(limits);
    quotas = List.copyOf(quotas);
  }
}
