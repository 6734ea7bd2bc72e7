package dev.hearth.workers.output;

import dev.hearth.common.Repeater;
import dev.hearth.common.SessionId;
import dev.hearth.common.Wait;
import dev.hearth.secrecy.Mask;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.inventory.QueryHooks;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.spark.SparkConf;

/**
 * Sends a remote executor's printed lines, and what its tasks are waiting for, to the driver
 * whenever there are any.
 */
public final class UpdateSender implements OutputListener {
  private static final Duration PAUSE = Duration.ofMillis(250);

  private final RecentLines unsent = new RecentLines();
  private final Predicate<String> visible;

  private UpdateSender(Predicate<String> visible) {
    this.visible = visible;
  }

  /** Starts sending. Close the result to stop. */
  public static Repeater start(
      WorkerOutput output, SparkConf conf, Consumer<ExecutorUpdate> driver) {
    UpdateSender sender = new UpdateSender(Mask.visibleNames(conf.get(Mask.VISIBLE_NAMES, "")));
    output.deliverTo(sender);
    Hooks.install(Map.of(QueryHooks.TASK, call -> FunctionErrors.quoting(output, call::proceed)));
    return new Repeater("hearth-worker-updates", PAUSE, () -> sender.send(driver));
  }

  @Override
  public boolean isVisible(String name) {
    return visible.test(name);
  }

  @Override
  public void accept(SessionId session, OutputLine line) {
    unsent.add(session, line);
  }

  private void send(Consumer<ExecutorUpdate> driver) {
    ExecutorUpdate update = new ExecutorUpdate(unsent.drain(), Wait.open());
    if (!update.output().isEmpty() || !update.waits().isEmpty()) {
      driver.accept(update);
    }
  }
}
