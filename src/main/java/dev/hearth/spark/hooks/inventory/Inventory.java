package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Reach;
import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;

/** Lists every reach into Spark. Those into PySpark are in hearth_worker/inventory.py. */
public final class Inventory {
  static final List<Class<?>> PARTS =
      List.of(
          ArrowHooks.class,
          CacheHooks.class,
          CatalogHooks.class,
          ConnectHooks.class,
          CoreHooks.class,
          DurableHooks.class,
          FileHooks.class,
          HealthHooks.class,
          MemoryHooks.class,
          PythonHooks.class,
          QueryHooks.class,
          SchedulingHooks.class,
          SecrecyHooks.class,
          SessionHooks.class,
          StateHooks.class,
          WorkerHooks.class);

  private Inventory() {}

  /** Throws unless this Spark has every member, whether or not the settings will use it. */
  public static void check() {
    all().forEach(Reach::resolve);
  }

  static List<Reach> all() {
    return PARTS.stream()
        .flatMap(part -> Stream.of(part.getFields()))
        .map(Failable.<Field, Object>asFunction(constant -> constant.get(null)))
        .map(Reach.class::cast)
        .toList();
  }
}
