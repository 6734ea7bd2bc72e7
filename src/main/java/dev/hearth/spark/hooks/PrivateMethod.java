package dev.hearth.spark.hooks;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** A private method of Spark's that Hearth calls. */
public record PrivateMethod(String owner, String signature, String reason) implements SparkMember {
  @Override
  public Method resolve() {
    return Members.method(this);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The signature pins the type.
  public <T> T call(Object instance, Object... arguments) {
    try {
      return (T) resolve().invoke(instance, arguments);
    } catch (InvocationTargetException e) {
      throw SparkErrors.rethrow(e.getTargetException());
    } catch (IllegalAccessException e) {
      throw Members.mismatch(this, e);
    }
  }
}
