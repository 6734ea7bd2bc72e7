package dev.hearth.access;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.MapMaker;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.audit.AuditLog;
import dev.hearth.auth.AccessMode;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Permission;
import dev.hearth.auth.Role;
import dev.hearth.auth.gate.Authenticator;
import dev.hearth.common.ErrorCondition;
import dev.hearth.common.SessionId;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.session.Session;
import dev.hearth.session.SessionOpened;
import dev.hearth.session.Sessions;
import dev.hearth.spark.Forbidden;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.connect.protobuf.Message;

/**
 * Decides which sessions are confined. The call that opens or restores a session decides for as
 * long as that lives, since a trusted session may hold code that a confined caller must not reach.
 */
@Singleton
public final class Access {
  private static final Logger LOG = LoggerFactory.getLogger(Access.class);

  /** Inheritable, because Execute runs on a thread that the call's one starts. */
  private static final ThreadLocal<@Nullable Caller> CALLER = new InheritableThreadLocal<>();

  private final ConfinementConfig config;
  private final Authenticator authenticator;
  private final Prerequisites prerequisites;
  private final Sessions sessions;
  private final Homes homes;
  private final AuditLog audit;
  private final Rights rights;
  private final Locations locations;

  private final Set<Session> trusted =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  /** A refusal is audited where it is raised, since a pipeline or EXPLAIN does not pass it on. */
  private final Set<Throwable> recorded =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  /** Each stays for as long as one of the user's confined sessions does. */
  private final LoadingCache<String, ConfinedUser> users;

  Access(
      ConfinementConfig config,
      Authenticator authenticator,
      Prerequisites prerequisites,
      Sessions sessions,
      Homes homes,
      AuditLog audit,
      Rights rights,
      Locations locations,
      Confs confs,
      RequestCheck requests) {
    this.rights = rights;
    this.locations = locations;
    this.config = config;
    this.authenticator = authenticator;
    this.prerequisites = prerequisites;
    this.sessions = sessions;
    this.homes = homes;
    this.audit = audit;
    this.users =
        CacheBuilder.newBuilder()
            .weakValues()
            .build(
                CacheLoader.from(
                    name ->
                        new ConfinedUser(
                            name, homes.of(name), rights, locations, confs, requests)));
  }

  /** Whether a user without the role trusted is confined now. */
  public boolean isInForce() {
    return config.enabled() && authenticator.mode() == AccessMode.REQUIRED;
  }

  /** Whether that can come to be. The first token turns authentication on in a running server. */
  public boolean isPossible() {
    return config.enabled() && authenticator.mode() != AccessMode.DISABLED;
  }

  /** Whom this thread works for. One who is not confined has an admin's rights, and all others. */
  public Actor actor() {
    return confinedUser()
        .map(ConfinedUser::actor)
        .orElseGet(() -> rights.actor(CurrentUserContext.getCurrentUserOrEmpty(), true));
  }

  /** The confined user, if any, whom this thread of the driver works for. */
  public Optional<ConfinedUser> confinedUser() {
    return FileGuard.userOfThread().map(this::named);
  }

  /** Whether the call that this thread serves came with this user's token of an admin. */
  public boolean isCalledByAdmin(String user) {
    Caller caller = CALLER.get();
    return caller != null && caller.isAdminAs(user);
  }

  public ConfinedUser named(String user) {
    return users.getUnchecked(user);
  }

  /**
   * For a table that is gone. A later one of its name must not lead to the files that it has left.
   */
  public void closeFoldersOf(Securable table) {
    users.asMap().values().forEach(user -> user.opened().close(table, locations::isServers));
  }

  /** The request as it is to run. Refuses what its caller may not ask for. */
  public <M extends Message> M checked(Caller caller, SessionId session, M request) {
    if (!confines(caller)) {
      return request;
    }
    return audited(
        session.userId(),
        () -> {
          prerequisites.require();
          return named(session.userId()).message(request);
        });
  }

  /** Refuses a confined caller if the session is open, and is not confined. */
  public void checkSession(Caller caller, SessionId session) {
    if (confines(caller) && sessions.find(session).filter(trusted::contains).isPresent()) {
      audited(
          session.userId(),
          () -> {
            throw Forbidden.raise("use a session that was opened unconfined", "Create a new one.");
          });
    }
  }

  /** Runs a step of a call, which may open a session. */
  public void serve(Caller caller, Runnable step) {
    CALLER.set(caller);
    try {
      step.run();
    } finally {
      CALLER.remove();
    }
  }

  /** Whose entry of the token file has let in the call that this thread serves. Empty with OIDC. */
  public Optional<String> holderOfToken() {
    return Optional.ofNullable(CALLER.get())
        .filter(caller -> caller.groups().isEmpty())
        .map(Caller::name);
  }

  public boolean stillTrusts(String holder) {
    return !isInForce() || authenticator.hasToken(holder, Role.TRUSTED);
  }

  /** Wraps a step for another thread, so that a session which it opens is this caller's. */
  public Runnable asThisCaller(Runnable step) {
    Caller caller = CALLER.get();
    return caller == null ? step : () -> serve(caller, step);
  }

  /** Runs work for a confined user, and audits its refusal. */
  public <T extends @Nullable Object> T audited(String user, Supplier<T> work) {
    try {
      return work.get();
    } catch (Exception e) { // Scala throws checked exceptions that it does not declare.
      String result = AuditLog.REFUSED + ErrorCondition.INSUFFICIENT_PERMISSIONS;
      Forbidden.in(e)
          .filter(recorded::add)
          .flatMap(Forbidden::actionIn)
          .ifPresent(action -> audit.record(user, "access", action, result));
      throw e;
    }
  }

  /** Refuses what the confined user of this thread, or a view's owner, has no right at all on. */
  public void checkLookup(Securable securable) {
    confinedUser()
        .ifPresent(
            user ->
                audited(
                    Lending.of(user).caller().name(),
                    () -> {
                      user.requireSome(securable);
                      return securable;
                    }));
  }

  /** First, so that no other feature finds the session before it is confined. */
  void open(@Observes @Priority(0) SessionOpened event) {
    String user = event.session().id().userId();
    Caller caller = CALLER.get();
    if (caller == null ? isInForce() : confines(caller)) {
      named(user).confine(event.session().holder());
    } else {
      trusted.add(event.session());
    }
    try {
      Files.createDirectories(homes.of(user));
    } catch (IOException e) {
      LOG.warn("{} has no home yet: {}", event.session().id(), e.toString());
    }
  }

  private boolean confines(Caller caller) {
    return config.enabled() && !caller.may(Permission.UNCONFINED);
  }
}
