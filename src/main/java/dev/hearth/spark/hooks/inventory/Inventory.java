package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.SparkMember;
import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;

/**
 * Lists every hook and private member of Spark's that Hearth uses. Those of PySpark are in
 * hearth_worker/inventory.py.
 */
public final class Inventory {
  static final List<Class<?>> PARTS =
      List.of(
          AccessHooks.class,
          ArrowHooks.class,
          CacheHooks.class,
          CatalogHooks.class,
          ConnectHooks.class,
          CoreHooks.class,
          DurableHooks.class,
          FileHooks.class,
          GrantHooks.class,
          HealthHooks.class,
          MemoryHooks.class,
          QueryHooks.class,
          SchedulingHooks.class,
          SecrecyHooks.class,
          SessionHooks.class,
          StateHooks.class,
          TableHooks.class,
          WorkerHooks.class);

  private Inventory() {}

  /** Throws unless this Spark has every member, whether or not the settings will use it. */
  public static void check() {
    all().forEach(SparkMember::resolve);
  }

  static List<SparkMember> all() {
    return PARTS.stream()
        .flatMap(part -> Stream.of(part.getFields()))
        .map(Failable.<Field, Object>asFunction(constant -> constant.get(null)))
        .map(SparkMember.class::cast)
        .toList();
  }
}
