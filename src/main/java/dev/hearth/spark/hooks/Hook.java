package dev.hearth.spark.hooks;

import java.lang.reflect.Method;

/**
 * A method of Spark's whose calls go to a {@link Handler}, once {@link Hooks} has installed one.
 */
public record Hook(String owner, String signature, String reason) implements SparkMember {
  @Override
  public Method resolve() {
    return Members.method(this);
  }

  /**
   * Resolves the method through another class loader, for a class in the operator's jars. Call it
   * before installing the hook.
   */
  public void findIn(ClassLoader loader) {
    Members.method(this, loader);
  }
}
