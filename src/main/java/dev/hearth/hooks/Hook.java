package dev.hearth.hooks;

/** One method of Spark's that Hearth wraps. Each feature lists its own in an enum. */
public interface Hook {
  Target target();

  /**
   * Where a hook applies.
   *
   * @param className the JVM's name of the declaring class; a Scala object's ends in {@code $}
   * @param arity the number of parameters, which tells overloads apart
   * @param reason what fails without the hook
   */
  record Target(String className, String method, int arity, String reason) {}
}
