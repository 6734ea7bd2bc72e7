package dev.hearth.admin.limits;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.hearth.variables.Limits;
import jakarta.validation.constraints.PositiveOrZero;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * New values for some limits. Not a record, where Jackson cannot tell an absent field from null.
 */
@Schema(
    description = "A limit that is absent stays as it is. Limits are inclusive.",
    additionalProperties = Schema.False.class)
@JsonInclude(JsonInclude.Include.NON_NULL)
public final class LimitsChange {
  private static final String NEGATIVE = "must not be negative";

  @JsonProperty
  @PositiveOrZero(message = NEGATIVE)
  private @Nullable Integer maxVariables;

  @JsonProperty
  @PositiveOrZero(message = NEGATIVE)
  private @Nullable Integer maxNameLength;

  @JsonProperty
  @PositiveOrZero(message = NEGATIVE)
  private @Nullable Long maxTotalSizeBytes;

  LimitsChange() {}

  public static LimitsChange of(
      @Nullable Integer maxVariables,
      @Nullable Integer maxNameLength,
      @Nullable Long maxTotalSizeBytes) {
    LimitsChange change = new LimitsChange();
    change.maxVariables = maxVariables;
    change.maxNameLength = maxNameLength;
    change.maxTotalSizeBytes = maxTotalSizeBytes;
    return change;
  }

  /** Merges a later change over this one. */
  LimitsChange then(LimitsChange later) {
    return of(
        later.maxVariables == null ? maxVariables : later.maxVariables,
        later.maxNameLength == null ? maxNameLength : later.maxNameLength,
        later.maxTotalSizeBytes == null ? maxTotalSizeBytes : later.maxTotalSizeBytes);
  }

  Limits applyTo(Limits limits) {
    return new Limits(
        requireNonNullElse(maxVariables, limits.maxVariables()),
        requireNonNullElse(maxNameLength, limits.maxNameLength()),
        requireNonNullElse(maxTotalSizeBytes, limits.maxTotalSizeBytes()));
  }
}
