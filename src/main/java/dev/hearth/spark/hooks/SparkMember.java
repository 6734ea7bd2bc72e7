package dev.hearth.spark.hooks;

import java.lang.reflect.Member;

/** A method or field of Spark's that Hearth depends on although it is no extension point. */
public sealed interface SparkMember permits Hook, PrivateField, PrivateMethod {
  /** The JVM's name of the declaring class. A Scala object's ends in {@code $}. */
  String owner();

  /** The member's declaration with simple type names, such as {@code static int size(Seq)}. */
  String signature();

  /** What fails without it. */
  String reason();

  /**
   * Finds the member.
   *
   * @throws IllegalStateException if this Spark has none of exactly that signature
   */
  Member resolve();
}
