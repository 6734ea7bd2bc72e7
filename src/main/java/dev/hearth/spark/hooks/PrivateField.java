package dev.hearth.spark.hooks;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** A private field of Spark's that Hearth reads or sets. */
public record PrivateField<T extends @Nullable Object>(
    String owner, String signature, String reason) implements SparkMember {
  @Override
  public Field resolve() {
    return Members.field(this);
  }

  @SuppressWarnings("unchecked") // The signature pins the type.
  public T of(Object instance) {
    try {
      return (T) resolve().get(instance);
    } catch (IllegalAccessException e) {
      throw Members.mismatch(this, e);
    }
  }

  public void set(Object instance, T value) {
    try {
      resolve().set(instance, value);
    } catch (IllegalAccessException e) {
      throw Members.mismatch(this, e);
    }
  }
}
