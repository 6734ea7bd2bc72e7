package dev.hearth.spark.hooks;

import org.jspecify.annotations.Nullable;

/**
 * One call of a hooked method. Values are cast unchecked: the handler must know each one's type,
 * and whether it may be null.
 */
@SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
public final class Call {
  private final HookedMethod method;
  private final @Nullable Object self;
  private final Object[] arguments;

  Call(HookedMethod method, @Nullable Object self, Object[] arguments) {
    this.method = method;
    this.self = self;
    this.arguments = arguments;
  }

  /** The receiver, which is null for a static method. */
  public <T> T self() {
    return (T) self;
  }

  public <T> T argument(int index) {
    return (T) arguments[index];
  }

  /** A copy of the arguments, to change and pass to {@link #proceedWith}. */
  public Object[] arguments() {
    return arguments.clone();
  }

  /** Runs Spark's own code. Like Scala, it throws checked exceptions without declaring them. */
  public <T> T proceed() {
    return proceedWith(arguments);
  }

  /** Runs Spark's own code with other arguments. */
  public <T> T proceedWith(Object... replaced) {
    return (T) method.callOriginal(self, replaced);
  }
}
