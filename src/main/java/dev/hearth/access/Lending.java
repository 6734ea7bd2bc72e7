package dev.hearth.access;

import dev.hearth.rights.Actor;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says whose rights count on this thread. While a stored view or function is analyzed for a
 * confined user, they are those of its owner.
 *
 * @param caller whose query it is
 * @param readers all of whom must have a right
 */
public record Lending(ConfinedUser caller, List<Actor> readers) {
  private static final ThreadLocal<@Nullable Lending> CURRENT = new ThreadLocal<>();

  /** What holds now, on a thread that works for this user. */
  public static Lending of(ConfinedUser user) {
    Lending current = CURRENT.get();
    return current == null ? new Lending(user, List.of(user.actor())) : current;
  }

  public static boolean isActive() {
    return CURRENT.get() != null;
  }

  /**
   * Whether Spark is dropping or rebuilding cached rows. It then plans other users' queries on a
   * writer's thread, which must not fail. Those rows reach nobody before their own query is
   * checked.
   */
  public static boolean isCacheUpkeep() {
    return isCalledFrom(".*\\.CacheManager\\.(uncache|recache|lookup|tryRebuild)\\w*");
  }

  /** Whether a class and method on the stack match. It is slow, so it only decides rare cases. */
  public static boolean isCalledFrom(String pattern) {
    Predicate<String> matches = Pattern.compile(pattern).asMatchPredicate();
    return StackWalker.getInstance()
        .walk(
            all ->
                all.anyMatch(one -> matches.test(one.getClassName() + "." + one.getMethodName())));
  }

  public <T> T during(Supplier<T> work) {
    Lending outer = CURRENT.get();
    CURRENT.set(this);
    try {
      return work.get();
    } finally {
      CURRENT.set(outer);
    }
  }
}
