package dev.hearth.request;

import dev.hearth.access.checks.ConfinedRequests;
import dev.hearth.catalog.LeftFolders;
import dev.hearth.catalog.SessionUser;
import dev.hearth.connect.DeepPlans;
import dev.hearth.connect.ServerBugs;
import dev.hearth.connect.StreamViews;
import dev.hearth.connect.cache.FailedPlans;
import dev.hearth.connect.cache.PersistedPlans;
import dev.hearth.connect.config.EarlyBuilds;
import dev.hearth.delta.DeltaAdvice;
import dev.hearth.durable.RunOnce;
import dev.hearth.durable.parts.Losses;
import dev.hearth.durable.parts.StreamsPart;
import dev.hearth.memory.setup.CacheTrimmer;
import dev.hearth.memory.setup.GuardedRequests;
import dev.hearth.memory.setup.SessionMemoryLimit;
import dev.hearth.queries.RequestQueries;
import dev.hearth.rehearsal.ClientActivity;
import dev.hearth.scheduling.RunningRequests;
import dev.hearth.secrecy.setup.ConfigReads;
import dev.hearth.session.RequestScope;
import dev.hearth.tables.read.ReplacedFiles;
import io.quarkus.arc.All;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What happens to an Execute, Analyze or Config request, in order.
 *
 * <ol>
 *   <li>{@code connect.listener.IdentityInterceptor} checks the token, sets the user, and has
 *       {@code access.RequestCheck} go through the request of one who is confined.
 *   <li>Spark finds the session, or opens it if {@code session.SessionLifecycle} lets it.
 *   <li>{@link RequestSnapshots} fixes the session's variables and packages for this request.
 *   <li>Each step of {@link #ORDER} runs around those below it.
 *   <li>Spark plans and runs the request.
 *   <li>{@code durable.DurableResponses} holds the answer until the session's changes are on disk.
 * </ol>
 */
@Singleton
final class RequestSteps {
  private static final List<Class<? extends RequestScope>> ORDER =
      List.of(
          RequestQueries.class, // records the request and its error in the history
          ConfinedRequests.class, // has files checked for a confined user, and audits refusals
          ClientActivity.class, // pauses the warm-up queries
          SessionUser.class, // tells Spark who the user is
          StreamViews.class, // gives a foreachBatch function its stream's temporary views

          // These only look at the errors that come back.
          ReplacedFiles.class, // says that a table changed under the query
          LeftFolders.class, // says how to keep the rows of a folder that is in the way
          DeltaAdvice.class, // names --delta
          DeepPlans.class, // says that the plan is too deep
          Losses.class, // says that a restart has lost a checkpoint or a model
          ServerBugs.class, // logs what looks like the server's fault
          FailedPlans.class, // forgets cached plans that did not resolve

          // These keep the session's state.
          EarlyBuilds.class, // starts a build when the packages have changed
          CacheTrimmer.class, // bounds the plan caches and the history
          RunOnce.class, // stores what has changed, and refuses a command that has run before

          // These watch the running request.
          RunningRequests.class, // applies the time quota, and stops cancelled work
          GuardedRequests.class, // lets the memory guard stop the request
          PersistedPlans.class, // lets a cached frame find its rows

          // These refuse particular requests.
          ConfigReads.class, // makes secret confs read as unset
          StreamsPart.class, // refuses to wait for streams that a restart has ended
          SessionMemoryLimit.class // refuses to keep more when the heap is full
          );

  private final List<RequestScope> steps;

  RequestSteps(@All List<RequestScope> scopes) {
    steps = scopes.stream().sorted(Comparator.comparing(RequestSteps::place)).toList();
  }

  /** Only a test's own step is not listed, and it runs last. */
  private static int place(RequestScope step) {
    return ORDER.contains(step.getClass()) ? ORDER.indexOf(step.getClass()) : ORDER.size();
  }

  @Nullable Object run(RequestScope.Request request, Supplier<@Nullable Object> spark) {
    return runFrom(0, request, spark);
  }

  private @Nullable Object runFrom(
      int step, RequestScope.Request request, Supplier<@Nullable Object> spark) {
    return step == steps.size()
        ? spark.get()
        : steps.get(step).around(request, () -> runFrom(step + 1, request, spark));
  }
}
