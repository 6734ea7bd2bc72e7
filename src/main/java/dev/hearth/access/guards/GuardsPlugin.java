package dev.hearth.access.guards;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hearth.spark.Bridge;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.HookPlugin;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.Uncheck;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/** Puts the guards into each JVM. A remote executor asks the driver what a user reaches. */
public final class GuardsPlugin implements SparkPlugin {

  @Override
  public DriverPlugin driverPlugin() {
    FileGuard.Reach reach = Bridge.get(FileGuard.Reach.class);
    return new DriverPlugin() {
      @Override
      public Map<String, String> init(SparkContext spark, PluginContext context) {
        install(reach, spark::getLocalProperty);
        return Map.of();
      }

      @Override
      public Object receive(Object message) {
        // Only the JDK's types travel, since Spark's RPC cannot load this plugin's on an executor.
        Object[] asked = (Object[]) message;
        List<Object> answer = new ArrayList<>();
        var unused =
            reach.allows(
                (String) asked[0],
                (Boolean) asked[1],
                (String) asked[2],
                found -> answer.addAll(List.of(found.folder(), found.reads(), found.writes())));
        return answer;
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> unused) {
        if (!HookPlugin.isDriver(context)) {
          install(new Asking(context), key -> null);
        }
      }

      @Override
      public void onTaskStart() {
        FileGuard.taskBegins();
      }
    };
  }

  private static void install(FileGuard.Reach reach, UnaryOperator<@Nullable String> outsideTasks) {
    Map<Hook, Handler> handlers = new HashMap<>(StoredNames.handlers());
    handlers.putAll(new FileGuard(reach, outsideTasks).handlers());
    Hooks.install(handlers);
  }

  /** Remembers the driver's answers for a short while. */
  private static final class Asking implements FileGuard.Reach {
    private record Question(String user, boolean asAdmin, String place) {}

    private final PluginContext driver;
    private final Cache<Question, Reached> known =
        CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(30)).build();

    Asking(PluginContext driver) {
      this.driver = driver;
    }

    /** It asks again before it refuses, so that a new grant counts at once. */
    @Override
    public boolean allows(String user, boolean asAdmin, String place, Predicate<Reached> enough) {
      for (int end = place.length(); end > 0; end = place.lastIndexOf('/', end - 1)) {
        Reached folder = known.getIfPresent(new Question(user, asAdmin, place.substring(0, end)));
        if (folder != null && enough.test(folder) && staysIn(folder, place)) {
          return true;
        }
      }
      try {
        List<?> answer = (List<?>) driver.ask(new Object[] {user, asAdmin, place});
        if (answer.isEmpty()) {
          return false;
        }
        Reached folder =
            new Reached((String) answer.get(0), (Boolean) answer.get(1), (Boolean) answer.get(2));
        known.put(new Question(user, asAdmin, folder.folder()), folder);
        return enough.test(folder);
      } catch (Exception e) {
        throw SparkErrors.rethrow(e);
      }
    }

    /** Only the driver judges where a link leads. */
    private static boolean staysIn(Reached folder, String place) {
      return !place.startsWith("/") || FileGuard.contains(real(folder.folder()), real(place));
    }

    private static String real(String path) {
      return Uncheck.get(new File(path)::getCanonicalPath);
    }
  }
}
