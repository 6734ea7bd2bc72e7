package dev.hearth.access;

import dev.hearth.spark.Forbidden;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.sql.connect.utils.PlanCompressionUtils;
import org.sparkproject.connect.protobuf.Descriptors.Descriptor;
import org.sparkproject.connect.protobuf.Descriptors.FieldDescriptor;
import org.sparkproject.connect.protobuf.Message;

/**
 * Walks through a confined user's request before Spark sees it, because Spark deserializes Scala
 * and opens files while it still builds the plan. Each kind of message must be listed, and {@link
 * RequestFieldRules} has a rule for each field that names a place, a format or code.
 */
@Singleton
final class RequestCheck {
  private static final Allowlist LISTED = Allowlist.read("messages.txt");

  /** These hold only labels, or extensions that Spark unpacks as labels. */
  private static final Set<String> LABELS =
      Set.of(
          "spark.connect.Origin",
          "spark.connect.UserContext",
          "spark.connect.ExecutePlanRequest.RequestOption");

  private final RequestFieldRules rules;
  private final DeltaMessages delta;

  RequestCheck(RequestFieldRules rules, DeltaMessages delta) {
    this.rules = rules;
    this.delta = delta;
  }

  /** The same object if nothing changes. Paths come back absolute, and plans decompressed. */
  @SuppressWarnings("unchecked") // A message's builder builds the same type.
  <M extends Message> M checked(ConfinedUser user, M message) {
    Descriptor type = message.getDescriptorForType();
    String name = type.getFullName();
    if (LABELS.contains(name)) {
      return message;
    }
    if (name.equals("google.protobuf.Any")) {
      return (M) delta.changing(message, packed -> checked(user, packed));
    }
    if (message instanceof Plan plan && plan.hasCompressedOperation()) {
      return (M) checked(user, PlanCompressionUtils.decompressPlan(plan));
    }
    if (!LISTED.has(name) && !type.getOptions().getMapEntry()) {
      throw Forbidden.raise(
          "send a request with " + type.getName(),
          "The server runs no Scala or Java of its users'. Write the function in Python or SQL.");
    }
    return (M) rules.withMethodsPaths(user, withFields(user, message));
  }

  @SuppressWarnings("ReferenceEquality") // Comparing large plans would take long.
  private Message withFields(ConfinedUser user, Message message) {
    Message.Builder changed = null;
    for (Map.Entry<FieldDescriptor, Object> field : message.getAllFields().entrySet()) {
      Object value = field.getValue();
      Object checked =
          value instanceof List<?> repeated
              ? all(user, message, field.getKey(), repeated)
              : one(user, message, field.getKey(), value);
      if (checked != value) {
        changed =
            (changed == null ? message.toBuilder() : changed).setField(field.getKey(), checked);
      }
    }
    return changed == null ? message : changed.build();
  }

  @SuppressWarnings("ReferenceEquality")
  private Object all(ConfinedUser user, Message parent, FieldDescriptor field, List<?> values) {
    List<Object> checked = new ArrayList<>(values.size());
    boolean changed = false;
    for (Object value : values) {
      checked.add(one(user, parent, field, value));
      changed |= checked.get(checked.size() - 1) != value;
    }
    return changed ? checked : values;
  }

  private Object one(ConfinedUser user, Message parent, FieldDescriptor field, Object value) {
    if (rules.covers(field)) {
      Object ruled = rules.apply(user, parent, field, value);
      return ruled.equals(value) ? value : ruled;
    }
    return value instanceof Message nested ? checked(user, nested) : value;
  }
}
