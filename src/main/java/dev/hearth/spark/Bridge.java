package dev.hearth.spark;

import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets classes that Spark instantiates by name, such as plugins and interceptors, look up the
 * server's beans. It is not available on a remote executor.
 */
public final class Bridge {
  private static volatile @Nullable Function<Class<?>, Object> beans;

  private Bridge() {}

  /** The engine calls this before it starts Spark. */
  public static void open(Function<Class<?>, Object> lookup) {
    beans = lookup;
  }

  public static <T> T get(Class<T> type) {
    return type.cast(Objects.requireNonNull(beans, "This JVM is not the server's").apply(type));
  }
}
