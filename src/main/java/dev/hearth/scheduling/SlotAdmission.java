package dev.hearth.scheduling;

import static dev.hearth.quotas.Quota.MAX_SLOTS_PER_USER;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;

import dev.hearth.common.StartFailure;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.quotas.Quotas;
import dev.hearth.quotas.QuotasChanged;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.SchedulingHooks;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkContext$;
import org.apache.spark.scheduler.Pool;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.TaskSetManager;
import org.apache.spark.scheduler.WorkerOffer;
import org.apache.spark.scheduler.local.LocalSchedulerBackend;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple3;
import scala.collection.immutable.IndexedSeq;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/**
 * Decides whether a stage may start one more task: not beyond its user's {@code maxSlotsPerUser},
 * and under a local master as the {@link SlotBudget} says.
 */
@Singleton
final class SlotAdmission implements SparkCustomizer {
  private static final int LARGEST_EXTRA = 10_000;

  /**
   * The answer that declines an offer. It does not report a locality miss, which would restart the
   * stage's wait for a local slot.
   */
  private static final Tuple3<Option<?>, Boolean, Integer> DECLINED =
      new Tuple3<>(Option.empty(), false, -1);

  private final Quotas quotas;
  private final int maxExtra;

  /** The round of offers under way. The scheduler's lock guards it. */
  private @Nullable Round round;

  SlotAdmission(Quotas quotas, SlotsConfig config) {
    this.quotas = quotas;
    this.maxExtra = config.maxExtra();
  }

  @Override
  public void customize(SparkSetup setup) {
    if (maxExtra < 0 || maxExtra > LARGEST_EXTRA) {
      throw new StartFailure(
          "hearth.slots.max-extra is %d. Give a number from 0 to %d."
              .formatted(maxExtra, LARGEST_EXTRA));
    }
    setup.hook(SchedulingHooks.OFFER_ROUND, this::holdRound);
    setup.hook(SchedulingHooks.OFFER_TO_STAGE, this::offer);
  }

  /** A local master makes no offer until a task ends, so a raised quota would go unused. */
  void offerAgain(@Observes QuotasChanged event) {
    OptionConverters.toJava(SparkContext$.MODULE$.getActive())
        .ifPresent(context -> context.schedulerBackend().reviveOffers());
  }

  private Object holdRound(Call call) {
    TaskSchedulerImpl scheduler = call.self();
    IndexedSeq<WorkerOffer> offers = call.argument(0);
    SlotBudget budget = null;
    if (scheduler.backend() instanceof LocalSchedulerBackend local) {
      int cores = scheduler.CPUS_PER_TASK();
      budget = new SlotBudget(local.totalCores() / cores, maxExtra);
      // Offer the extra slots too. The backend tolerates a negative count of free cores.
      WorkerOffer only = enlarged(offers.head(), maxExtra * cores);
      offers = CollectionConverters.asScala(List.of(only)).toIndexedSeq();
    }
    synchronized (scheduler) {
      Stages.in(scheduler.rootPool()).forEach(this::failIfItCanNeverStart);
      round = new Round(scheduler.rootPool(), budget);
      try {
        return call.proceedWith(offers, call.argument(1));
      } finally {
        round = null;
      }
    }
  }

  private Object offer(Call call) {
    TaskSetManager stage = call.self();
    return round == null || round.admits(stage, quotaOf(stage)) ? call.proceed() : DECLINED;
  }

  /** A barrier stage starts all its tasks together or none. */
  private void failIfItCanNeverStart(TaskSetManager stage) {
    if (stage.isBarrier()
        && !stage.isZombie()
        && stage.taskInfos().isEmpty()
        && stage.numTasks() > quotaOf(stage)) {
      Exception error = quotas.exceeded(MAX_SLOTS_PER_USER, Owners.userOf(stage).orElseThrow());
      stage.abort(error.getMessage(), Option.apply(error));
    }
  }

  private long quotaOf(TaskSetManager stage) {
    return Owners.userOf(stage)
        .map(user -> quotas.valueFor(MAX_SLOTS_PER_USER, user).orElse(Long.MAX_VALUE))
        .orElse(Long.MAX_VALUE);
  }

  private static WorkerOffer enlarged(WorkerOffer offer, int cores) {
    return offer.copy(
        offer.executorId(),
        offer.host(),
        offer.cores() + cores,
        offer.address(),
        offer.resources(),
        offer.resourceProfileId());
  }

  /**
   * One round of offers. It reads Spark's own counts of running tasks, which include those launched
   * earlier in the round.
   */
  private static final class Round {
    private final Pool root;
    private final @Nullable SlotBudget budget;
    private Map<Optional<String>, Integer> runningByUser = Map.of();
    private int runningWhenCounted;

    Round(Pool root, @Nullable SlotBudget budget) {
      this.root = root;
      this.budget = budget;
    }

    boolean admits(TaskSetManager stage, long quota) {
      if (budget == null && quota == Long.MAX_VALUE) {
        return true;
      }
      int needed = stage.isBarrier() ? stage.numTasks() : 1;
      int own = runningFor(Owners.userOf(stage));
      return own + needed <= quota
          && (budget == null || budget.admits(needed, own, root.runningTasks()));
    }

    /** Counts again only after a launch, since every waiting stage asks in every round. */
    private int runningFor(Optional<String> user) {
      if (runningWhenCounted != root.runningTasks()) {
        runningWhenCounted = root.runningTasks();
        runningByUser =
            Stages.in(root).stream()
                .collect(groupingBy(Owners::userOf, summingInt(TaskSetManager::runningTasks)));
      }
      return runningByUser.getOrDefault(user, 0);
    }
  }
}
