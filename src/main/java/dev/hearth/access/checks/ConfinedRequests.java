package dev.hearth.access.checks;

import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Confs;
import dev.hearth.access.Homes;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.common.SessionId;
import dev.hearth.secrecy.setup.HiddenConfs;
import dev.hearth.session.RequestScope;
import dev.hearth.session.Sessions;
import jakarta.inject.Singleton;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;

/** Tells a request's thread and its tasks whether they work for a confined user, and for whom. */
@Singleton
public final class ConfinedRequests implements RequestScope, HiddenConfs {
  private final Access access;
  private final Homes homes;
  private final Confs confs;
  private final Sessions sessions;

  ConfinedRequests(Access access, Homes homes, Confs confs, Sessions sessions) {
    this.access = access;
    this.homes = homes;
    this.confs = confs;
    this.sessions = sessions;
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    SparkSession spark = request.session().holder().session();
    String user = request.session().id().userId();
    // At each request, because RESET clears it.
    spark.sessionState().conf().settings().put(Homes.CONF, homes.of(user).toString());
    if (ConfinedUser.of(spark).isEmpty()) {
      return within(spark.sparkContext(), null, work);
    }
    return access.audited(
        user,
        () -> {
          if (request.message() instanceof ConfigRequest config) {
            config.getOperation().getGet().getKeysList().forEach(confs::checkRead);
          }
          // Threads that the request starts, such as a stream's, keep this.
          spark
              .sparkContext()
              .setLocalProperty(FileGuard.AS_ADMIN, access.isCalledByAdmin(user) ? user : null);
          return within(spark.sparkContext(), user, work);
        });
  }

  /** A session that has just ended counts as confined. */
  @Override
  public boolean hides(SessionId id, String key) {
    return confs.isHidden(key)
        && sessions
            .find(id)
            .map(session -> ConfinedUser.of(session.holder().session()).isPresent())
            .orElse(true);
  }

  private static @Nullable Object within(
      SparkContext context, @Nullable String user, Supplier<@Nullable Object> work) {
    String outer = context.getLocalProperty(FileGuard.PROPERTY);
    context.setLocalProperty(FileGuard.PROPERTY, user);
    try {
      return work.get();
    } finally {
      context.setLocalProperty(FileGuard.PROPERTY, outer);
    }
  }
}
