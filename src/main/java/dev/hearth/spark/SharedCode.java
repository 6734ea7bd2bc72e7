package dev.hearth.spark;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.inventory.CoreHooks;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeAndComment;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Lets sessions share the Java classes that Spark generates. Spark caches them for each class
 * loader, and every session has its own, so a session's first UDF would compile the same few
 * projections again, which takes longer than starting its worker.
 *
 * <p>A class is shared only if all that it names comes from Spark's own class loader.
 *
 * <p>Without this, a session's first one-row UDF takes 109 ms instead of 51 (medians of 15 runs
 * each, switched on and off in one server on 2 cores).
 */
public final class SharedCode {
  private static final int CAPACITY = 200;
  private static final int MOST_MISSING_NAMES = 10_000;

  /** The packages on the way to the classes that generated code names most. */
  private static final Pattern PACKAGE =
      Pattern.compile("java(\\.[a-z]+)*|scala(\\.[a-z]+)*|org|org\\.apache(\\.spark(\\.[a-z]+)*)?");

  private final Cache<String, Object> bySource =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(CAPACITY).build();

  private final Cache<String, Boolean> notSparks =
      CacheBuilder.newBuilder().maximumSize(MOST_MISSING_NAMES).build();

  private SharedCode() {}

  /**
   * With userClassPathFirst, a session's jar may redefine a class of Spark's, so nothing is shared.
   */
  public static Map<Hook, Handler> handlers(SparkConf conf) {
    return conf.getBoolean("spark.executor.userClassPathFirst", false)
        ? Map.of()
        : Map.of(CoreHooks.COMPILE, new SharedCode()::compile);
  }

  private Object compile(Call call) {
    String source = call.<CodeAndComment>argument(0).body();
    Object compiled = bySource.getIfPresent(source);
    if (compiled != null) {
      return compiled;
    }
    WatchingLoader loader = new WatchingLoader(Utils.getContextOrSparkClassLoader(), source);
    compiled = Utils.withContextClassLoader(loader, call::proceed);
    if (loader.leaveSessionIfUnused()) {
      bySource.put(source, compiled);
    }
    return compiled;
  }

  /**
   * Notes whether the compiler has needed a class that only the session has.
   *
   * <p>The compiler tries each part of a qualified name as a class, in several packages. Such a
   * guess would search every jar, and on an executor it would then ask the driver.
   */
  private final class WatchingLoader extends ClassLoader {
    private final String source;
    private volatile @Nullable ClassLoader session;
    private volatile boolean usedSession;

    WatchingLoader(ClassLoader session, String source) {
      super(SparkEnv.class.getClassLoader());
      this.session = session;
      this.source = source;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (notSparks.getIfPresent(name) == null) {
        try {
          return getParent().loadClass(name);
        } catch (ClassNotFoundException e) {
          notSparks.put(name, true);
        }
      }
      ClassLoader fallback = session;
      if (fallback == null || !(usedSession || isNamed(name))) {
        throw new ClassNotFoundException(name);
      }
      Class<?> found = fallback.loadClass(name);
      usedSession = true;
      return found;
    }

    private boolean isNamed(String name) {
      return source.contains(name) && !PACKAGE.matcher(name).matches();
    }

    /** A shared class must not keep the first session's loader alive. */
    boolean leaveSessionIfUnused() {
      if (!usedSession) {
        session = null;
      }
      return !usedSession;
    }
  }
}
