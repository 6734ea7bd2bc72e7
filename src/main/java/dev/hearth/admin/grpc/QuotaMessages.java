package dev.hearth.admin.grpc;

import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.hearth.admin.v1.QuotaSet;
import dev.hearth.admin.v1.QuotasResponse;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.quotas.QuotaTable;
import dev.hearth.quotas.QuotaValues;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts quotas to and from protobuf. It has no null, so lifted quotas are listed by name. */
final class QuotaMessages {
  private QuotaMessages() {}

  static QuotaValues values(QuotaSet message) {
    Map<String, @Nullable Long> json = new HashMap<>();
    message.getLiftedList().forEach(name -> json.put(name, null));
    message
        .getAllFields()
        .forEach(
            (field, value) -> {
              if (value instanceof Long number) {
                if (json.containsKey(field.getJsonName())) {
                  throw new InvalidFieldException(field.getJsonName(), "is both set and lifted");
                }
                json.put(field.getJsonName(), number);
              }
            });
    return QuotaValues.fromJson(json);
  }

  static QuotasResponse response(QuotaTable table) {
    QuotasResponse.Builder response = QuotasResponse.newBuilder();
    table.users().forEach((user, values) -> response.putUsers(user, message(values)));
    return response.setDefault(message(table.defaults())).build();
  }

  static QuotaSet message(QuotaValues values) {
    QuotaSet.Builder message = QuotaSet.newBuilder();
    values
        .byQuota()
        .forEach(
            (quota, value) -> {
              FieldDescriptor field =
                  QuotaSet.getDescriptor().findFieldByName(quota.name().toLowerCase(Locale.ROOT));
              value.ifPresentOrElse(
                  number -> message.setField(field, number),
                  () -> message.addLifted(quota.jsonName()));
            });
    return message.build();
  }
}
