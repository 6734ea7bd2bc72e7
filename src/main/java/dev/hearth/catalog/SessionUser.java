package dev.hearth.catalog;

import dev.hearth.engine.EngineStarted;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.RequestScope;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.inventory.CatalogHooks;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the session's user the one that current_user(), a new table's owner and Delta's history
 * name. A stream's thread inherits it. A session without a user gets the server's account.
 */
@Singleton
public final class SessionUser implements RequestScope, SparkCustomizer {
  private static final Logger LOG = LoggerFactory.getLogger(SessionUser.class);
  private static final int COMMAND_CONTEXT = 5;

  @Override
  public void customize(SparkSetup setup) {
    setup.append("spark.sql.extensions", UserInPlans.class.getName());
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    ThreadLocal<@Nullable String> current = CurrentUserContext.CURRENT_USER();
    String user = request.session().id().userId();
    String outer = current.get();
    current.set(user.isEmpty() ? null : user);
    try {
      return work.get();
    } finally {
      current.set(outer);
    }
  }

  /** Only now are the operator's jars known. */
  void joinDelta(@Observes EngineStarted event) {
    Hook commit = CatalogHooks.WhereUsed.DELTA_COMMIT;
    if (!SparkEnv.get().conf().get("spark.sql.extensions", "").contains("io.delta.")) {
      return;
    }
    try {
      commit.findIn(Utils.getContextOrSparkClassLoader());
      var unused = Hooks.install(Map.of(commit, SessionUser::signCommit));
    } catch (IllegalStateException e) {
      LOG.warn("This is not the release of Delta that Hearth knows, so {}.", commit.reason());
    }
  }

  /** Delta takes the names from a context that it always leaves empty. */
  private static Object signCommit(Call call) {
    String user = CurrentUserContext.getCurrentUser();
    Object[] arguments = call.arguments();
    arguments[COMMAND_CONTEXT] =
        call.<scala.collection.immutable.Map<String, String>>argument(COMMAND_CONTEXT)
            .updated("user", user)
            .updated("userId", user);
    return call.proceedWith(arguments);
  }
}
