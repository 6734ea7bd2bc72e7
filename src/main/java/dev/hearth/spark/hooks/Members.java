package dev.hearth.spark.hooks;

import com.google.common.collect.MoreCollectors;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;

/** Looks Spark's members up by their signatures. */
final class Members {
  private static final ClassLoader SPARKS = SparkEnv.class.getClassLoader();
  private static final Map<Reach, Member> FOUND = new ConcurrentHashMap<>();

  private Members() {}

  static Method method(Reach reach) {
    return method(reach, SPARKS);
  }

  static Method method(Reach reach, ClassLoader loader) {
    return (Method)
        FOUND.computeIfAbsent(
            reach, key -> find(key, loader, Class::getDeclaredMethods, Members::signature));
  }

  static Field field(Reach reach) {
    return (Field)
        FOUND.computeIfAbsent(
            reach, key -> find(key, SPARKS, Class::getDeclaredFields, Members::signature));
  }

  static IllegalStateException mismatch(Reach reach, @Nullable Throwable cause) {
    return new IllegalStateException(
        "Hearth cannot reach %s in %s. Run the Spark version that it was built for. Without that: %s"
            .formatted(reach.signature(), reach.owner(), reach.reason()),
        cause);
  }

  private static <M extends AccessibleObject & Member> M find(
      Reach reach,
      ClassLoader loader,
      Function<Class<?>, M[]> members,
      Function<M, String> signature) {
    try {
      M member =
          Stream.of(members.apply(Class.forName(reach.owner(), false, loader)))
              .filter(one -> reach.signature().contains(one.getName()))
              .filter(one -> signature.apply(one).equals(reach.signature()))
              .collect(MoreCollectors.onlyElement());
      member.setAccessible(true);
      return member;
    } catch (ClassNotFoundException | NoSuchElementException | IllegalArgumentException e) {
      throw mismatch(reach, e);
    }
  }

  private static String signature(Field field) {
    return declaration(field, field.getType());
  }

  private static String signature(Method method) {
    return declaration(method, method.getReturnType())
        + Stream.of(method.getParameterTypes())
            .map(Class::getSimpleName)
            .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String declaration(Member member, Class<?> type) {
    return (Modifier.isStatic(member.getModifiers()) ? "static " : "")
        + type.getSimpleName()
        + " "
        + member.getName();
  }
}
