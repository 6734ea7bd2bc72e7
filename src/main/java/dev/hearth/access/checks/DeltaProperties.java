package dev.hearth.access.checks;

import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Options;
import dev.hearth.engine.EngineStarted;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.inventory.AccessHooks;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;
import scala.jdk.javaapi.CollectionConverters;

/** Delta copies a table's properties into Hadoop's settings, and a log can be written by hand. */
@Singleton
final class DeltaProperties {
  private final Options options;

  DeltaProperties(Options options) {
    this.options = options;
  }

  void install(@Observes EngineStarted event, Access access) {
    Hook hook = AccessHooks.WithDelta.NEW_WRITE;
    if (access.isPossible() && Utils.classIsLoadable(hook.owner())) {
      hook.findIn(Utils.getContextOrSparkClassLoader());
      var unused = Hooks.install(Map.of(hook, this::check));
    }
  }

  private Object check(Call call) throws ReflectiveOperationException {
    Optional<ConfinedUser> user = ConfinedUser.of(SparkSession.active());
    if (user.isPresent()) {
      Object metadata = MethodUtils.invokeMethod(call.self(), "metadata");
      var properties =
          (scala.collection.Map<?, ?>) MethodUtils.invokeMethod(metadata, "configuration");
      for (Map.Entry<?, ?> one : CollectionConverters.asJava(properties).entrySet()) {
        String key = one.getKey().toString();
        if (key.contains(".") && !key.startsWith("delta.")) {
          var unused = options.property(user.get(), "", key, String.valueOf(one.getValue()));
        }
      }
    }
    return call.proceed();
  }
}
