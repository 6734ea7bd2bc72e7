package dev.hearth.spark.hooks;

import java.lang.reflect.Method;

/**
 * A method of Spark's whose calls go to a {@link Handler}, once {@link Hooks} has installed one.
 */
public record Hook(String owner, String signature, String reason) implements Reach {
  @Override
  public Method resolve() {
    return Members.method(this);
  }

  /** For a class in the operator's jars, which Spark's own loader does not see. Call it first. */
  public void findIn(ClassLoader loader) {
    Members.method(this, loader);
  }
}
