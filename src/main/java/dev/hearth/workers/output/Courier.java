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

/** Takes a remote executor's output and waits to the driver. It sends nothing while it has none. */
public final class Courier implements Recipient {
  private static final Duration PAUSE = Duration.ofMillis(250);

  private final RecentLines unsent = new RecentLines();
  private final Predicate<String> visible;

  private Courier(Predicate<String> visible) {
    this.visible = visible;
  }

  /** Serves the executor until the answer is closed. */
  public static Repeater start(WorkerOutput output, SparkConf conf, Consumer<Dispatch> driver) {
    Courier courier = new Courier(Mask.visibleNames(conf.get(Mask.VISIBLE_NAMES, "")));
    output.deliverTo(courier);
    Hooks.install(Map.of(QueryHooks.TASK, call -> FunctionErrors.quoting(output, call::proceed)));
    return new Repeater("hearth-worker-courier", PAUSE, () -> courier.send(driver));
  }

  @Override
  public boolean isVisible(String name) {
    return visible.test(name);
  }

  @Override
  public void accept(SessionId session, OutputLine line) {
    unsent.add(session, line);
  }

  private void send(Consumer<Dispatch> driver) {
    Dispatch dispatch = new Dispatch(unsent.drain(), Wait.open());
    if (!dispatch.output().isEmpty() || !dispatch.waits().isEmpty()) {
      driver.accept(dispatch);
    }
  }
}
