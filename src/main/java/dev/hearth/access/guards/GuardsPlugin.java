package dev.hearth.access.guards;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hearth.spark.Bridge;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.HookPlugin;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.SparkErrors;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/** Puts the guards into each JVM. A remote executor asks the driver what a user reaches. */
public final class GuardsPlugin implements SparkPlugin {
  /** The conf with the folder of all homes. */
  public static final String HOMES = "spark.hearth.files.homes";

  @Override
  public DriverPlugin driverPlugin() {
    FileGuard.Reach reach = Bridge.get(FileGuard.Reach.class);
    return new DriverPlugin() {
      @Override
      public Map<String, String> init(SparkContext spark, PluginContext context) {
        install(context, reach, () -> spark.getLocalProperty(FileGuard.PROPERTY));
        return Map.of();
      }

      @Override
      public Object receive(Object message) {
        String[] userAndPlace = (String[]) message;
        return reach.folderOf(userAndPlace[0], userAndPlace[1]).orElse("");
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> unused) {
        if (!HookPlugin.isDriver(context)) {
          install(context, new Asking(context), () -> null);
        }
      }

      @Override
      public void onTaskStart() {
        FileGuard.taskBegins();
      }
    };
  }

  private static void install(
      PluginContext context, FileGuard.Reach reach, Supplier<@Nullable String> outsideTasks) {
    Map<Hook, Handler> handlers = new HashMap<>(StoredNames.handlers());
    handlers.putAll(new FileGuard(context.conf().get(HOMES), reach, outsideTasks).handlers());
    Hooks.install(handlers);
  }

  /** Remembers the driver's answers for a short while. */
  private static final class Asking implements FileGuard.Reach {
    private final PluginContext driver;
    private final Cache<List<String>, String> known =
        CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(30)).build();

    Asking(PluginContext driver) {
      this.driver = driver;
    }

    @Override
    public Optional<String> folderOf(String user, String place) {
      for (int end = place.length(); end > 0; end = place.lastIndexOf('/', end - 1)) {
        String folder = known.getIfPresent(List.of(user, place.substring(0, end)));
        if (folder != null) {
          return Optional.of(folder);
        }
      }
      try {
        Optional<String> answer =
            Optional.of((String) driver.ask(new String[] {user, place}))
                .filter(folder -> !folder.isEmpty());
        answer.ifPresent(folder -> known.put(List.of(user, folder), folder));
        return answer;
      } catch (Exception e) {
        throw SparkErrors.rethrow(e);
      }
    }
  }
}
