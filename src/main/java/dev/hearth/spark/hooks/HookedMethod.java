package dev.hearth.spark.hooks;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * Connects one method of Spark's to its handler.
 *
 * <p>On an executor, Hearth's classes are in a child of Spark's class loader, so the inlined advice
 * cannot refer to them. It reads this object, typed as a JDK interface, from a static field of a
 * generated class.
 *
 * <p>A loaded class cannot gain methods, so the original code cannot be moved to a new one. To run
 * it, the hooked method is called again with a thread-local flag that skips the handler once.
 */
final class HookedMethod implements InvocationHandler {

  private final Method method;
  private final MethodHandle original;
  private final Field holder;
  private final ThreadLocal<boolean[]> passing = ThreadLocal.withInitial(() -> new boolean[1]);
  private volatile @Nullable Handler handler;

  HookedMethod(Method method) throws ReflectiveOperationException {
    Class<?> type = method.getDeclaringClass();
    MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    MethodHandle direct =
        Modifier.isStatic(method.getModifiers())
            ? MethodHandles.dropArguments(lookup.unreflect(method), 0, Object.class)
            : lookup.unreflectSpecial(method, type);

    this.method = method;
    this.original =
        direct
            .asFixedArity()
            .asSpreader(Object[].class, method.getParameterCount())
            .asType(MethodType.methodType(Object.class, Object.class, Object[].class));
    this.holder = Bytecode.fieldBeside(type, InvocationHandler.class);
    holder.set(null, this);
  }

  Method method() {
    return method;
  }

  Field holder() {
    return holder;
  }

  boolean isHandled() {
    return handler != null;
  }

  /** Null restores Spark's own behaviour. */
  void handleWith(@Nullable Handler replacement) {
    handler = replacement;
  }

  /**
   * Called by {@link AroundAdvice}. Returns null to let Spark's code run, or else an array whose
   * one element is the method's result.
   */
  @Override
  public @Nullable Object invoke(@Nullable Object self, Method unused, Object[] arguments)
      throws Throwable {
    boolean[] pass = passing.get();
    Handler current = handler;
    if (pass[0] || current == null) {
      pass[0] = false;
      return null;
    }
    return new Object[] {current.handle(new Call(this, self, arguments))};
  }

  @Nullable Object callOriginal(@Nullable Object self, Object[] arguments) {
    boolean[] pass = passing.get();
    pass[0] = true;
    try {
      return (Object) original.invokeExact(self, arguments);
    } catch (Throwable e) {
      throw SparkErrors.rethrow(e);
    } finally {
      pass[0] = false;
    }
  }
}
