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
  private static final Map<SparkMember, Member> FOUND = new ConcurrentHashMap<>();

  private Members() {}

  static Method method(SparkMember target) {
    return method(target, SPARKS);
  }

  static Method method(SparkMember target, ClassLoader loader) {
    return (Method)
        FOUND.computeIfAbsent(
            target, key -> find(key, loader, Class::getDeclaredMethods, Members::signature));
  }

  static Field field(SparkMember target) {
    return (Field)
        FOUND.computeIfAbsent(
            target, key -> find(key, SPARKS, Class::getDeclaredFields, Members::signature));
  }

  static IllegalStateException mismatch(SparkMember target, @Nullable Throwable cause) {
    return new IllegalStateException(
        "Hearth cannot reach %s in %s. Run the Spark version that it was built for. Without that: %s"
            .formatted(target.signature(), target.owner(), target.reason()),
        cause);
  }

  private static <M extends AccessibleObject & Member> M find(
      SparkMember target,
      ClassLoader loader,
      Function<Class<?>, M[]> members,
      Function<M, String> signature) {
    try {
      M member =
          Stream.of(members.apply(Class.forName(target.owner(), false, loader)))
              .filter(one -> target.signature().contains(one.getName()))
              .filter(one -> signature.apply(one).equals(target.signature()))
              .collect(MoreCollectors.onlyElement());
      member.setAccessible(true);
      return member;
    } catch (ClassNotFoundException | NoSuchElementException | IllegalArgumentException e) {
      throw mismatch(target, e);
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
