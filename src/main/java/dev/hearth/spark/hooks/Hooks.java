package dev.hearth.spark.hooks;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.jspecify.annotations.Nullable;

/** Applies hooks to Spark's classes in this JVM. Spark's jars stay as they are. */
public final class Hooks {
  private static final Map<Method, HookedMethod> HOOKED = new ConcurrentHashMap<>();
  private static final Set<Method> APPLIED = ConcurrentHashMap.newKeySet();
  private static final Map<Class<?>, Throwable> FAILURES = new ConcurrentHashMap<>();
  private static @Nullable Instrumentation instrumentation;

  /** Installed handlers. Closing this restores Spark's own behaviour. */
  public interface Installed extends AutoCloseable {
    @Override
    void close();
  }

  private Hooks() {}

  /**
   * Routes each hook's method to its handler.
   *
   * @throws IllegalStateException if a method has a handler already, or a hook does not apply
   */
  public static synchronized Installed install(Map<Hook, Handler> handlers) {
    Map<HookedMethod, Handler> added = new HashMap<>();
    handlers.forEach(
        (hook, handler) -> {
          HookedMethod hooked = register(hook);
          if (hooked.isHandled() || added.put(hooked, handler) != null) {
            throw secondHandler(hook);
          }
        });
    apply(handlers.keySet());
    added.forEach(HookedMethod::handleWith);
    return () -> added.keySet().forEach(hooked -> hooked.handleWith(null));
  }

  /**
   * Rewrites the methods ahead of {@link #install}, in one pass, since each pass stops the JVM to
   * visit every loaded class. Until it has a handler, a method behaves as before.
   */
  public static synchronized void prepare(Set<Hook> hooks) {
    hooks.forEach(Hooks::register);
    apply(hooks);
  }

  /** Whether a handler is in place. */
  public static boolean isHandled(Hook hook) {
    HookedMethod hooked = HOOKED.get(hook.resolve());
    return hooked != null && hooked.isHandled();
  }

  public static IllegalStateException secondHandler(Hook hook) {
    return new IllegalStateException(
        "%s in %s has a handler already".formatted(hook.signature(), hook.owner()));
  }

  private static HookedMethod register(Hook hook) {
    return HOOKED.computeIfAbsent(
        hook.resolve(),
        method -> {
          try {
            return new HookedMethod(method);
          } catch (ReflectiveOperationException e) {
            throw Members.mismatch(hook, e);
          }
        });
  }

  private static void apply(Set<Hook> hooks) {
    List<Method> missing =
        hooks.stream().map(Hook::resolve).filter(method -> !APPLIED.contains(method)).toList();
    Class<?>[] changed =
        missing.stream().map(Method::getDeclaringClass).distinct().toArray(Class<?>[]::new);
    try {
      instrumentation().retransformClasses(changed);
    } catch (UnmodifiableClassException | RuntimeException | Error e) {
      // The JVM has then changed no class, although the transformer has seen some.
      missing.forEach(APPLIED::remove);
      throw new IllegalStateException("The JVM does not let Hearth change " + List.of(changed), e);
    }
    for (Hook hook : hooks) {
      if (!APPLIED.contains(hook.resolve())) {
        throw Members.mismatch(hook, FAILURES.get(hook.resolve().getDeclaringClass()));
      }
    }
  }

  private static Instrumentation instrumentation() {
    if (instrumentation == null) {
      // Finds the agent if the JVM was started with -javaagent, and otherwise attaches it.
      instrumentation = ByteBuddyAgent.install();
      instrumentation.addTransformer(new Transformer(), true);
    }
    return instrumentation;
  }

  private static final class Transformer implements ClassFileTransformer {
    @Override
    public byte @Nullable [] transform(
        ClassLoader loader,
        String name,
        @Nullable Class<?> type,
        ProtectionDomain domain,
        byte[] bytes) {
      if (type == null) {
        return null;
      }
      List<HookedMethod> methods =
          HOOKED.values().stream().filter(one -> one.method().getDeclaringClass() == type).toList();
      if (methods.isEmpty()) {
        return null;
      }
      try {
        byte[] transformed =
            Bytecode.advised(type, bytes, methods.stream().map(AroundAdvice::of).toList());
        methods.forEach(hooked -> APPLIED.add(hooked.method()));
        return transformed;
      } catch (RuntimeException | LinkageError e) {
        // The JVM ignores a transformer's exceptions, so keep this one for apply() to report.
        FAILURES.put(type, e);
        return null;
      }
    }
  }
}
