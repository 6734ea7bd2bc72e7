package dev.hearth.quotas;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.Maps;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Values for some of the quotas. An empty value, which JSON spells as null, lifts its quota. A
 * quota that is absent is left to the level below: a user's to the default, and that to a setting.
 */
public record QuotaValues(Map<Quota, OptionalLong> byQuota) {
  public static final QuotaValues NONE = new QuotaValues(Map.of());

  public QuotaValues {
    byQuota = Maps.immutableEnumMap(byQuota);
    byQuota.forEach((quota, value) -> value.ifPresent(quota::check));
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static QuotaValues fromJson(Map<String, @Nullable Long> json) {
    Map<Quota, OptionalLong> values = new EnumMap<>(Quota.class);
    json.forEach(
        (name, value) ->
            values.put(
                Quota.named(name), value == null ? OptionalLong.empty() : OptionalLong.of(value)));
    return new QuotaValues(values);
  }

  @JsonValue
  public Map<String, @Nullable Long> toJson() {
    Map<String, @Nullable Long> json = new LinkedHashMap<>();
    byQuota.forEach(
        (quota, value) -> json.put(quota.jsonName(), value.isEmpty() ? null : value.getAsLong()));
    return json;
  }

  /** These values, overridden by later ones. */
  QuotaValues then(QuotaValues later) {
    Map<Quota, OptionalLong> merged = new EnumMap<>(Quota.class);
    merged.putAll(byQuota);
    merged.putAll(later.byQuota);
    return new QuotaValues(merged);
  }

  QuotaValues withoutLifted() {
    return new QuotaValues(Maps.filterValues(byQuota, OptionalLong::isPresent));
  }
}
