package dev.hearth.spark.hooks.inventory;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.Hooks;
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

  /**
   * Prepares every hook, whether or not the settings will use it. Throws unless this Spark has
   * every member.
   */
  public static void prepare() {
    List<SparkMember> members = all();
    members.forEach(SparkMember::resolve);
    Hooks.prepare(ImmutableSet.copyOf(Iterables.filter(members, Hook.class)));
  }

  static List<SparkMember> all() {
    return PARTS.stream()
        .flatMap(part -> Stream.of(part.getFields()))
        .map(Failable.<Field, Object>asFunction(constant -> constant.get(null)))
        .map(SparkMember.class::cast)
        .toList();
  }
}
