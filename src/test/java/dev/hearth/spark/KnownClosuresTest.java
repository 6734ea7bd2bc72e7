package dev.hearth.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.inventory.CoreHooks;
import java.io.Serializable;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.spark.util.ClosureCleaner$;
import org.junit.jupiter.api.Test;
import scala.Option;

class KnownClosuresTest {
  private static final Hook READ_CLASS =
      new Hook("org.apache.spark.util.ClosureCleaner$", "ClassReader getClassReader(Class)", "");

  @Test
  void aLambdaIsReadOnceAndEachInstanceStillGoesOnToTheCheck() {
    AtomicInteger reads = new AtomicInteger();
    try (Hooks.Installed unused =
        Hooks.install(
            Map.of(
                CoreHooks.CLEAN_CLOSURE,
                new KnownClosures()::clean,
                READ_CLASS,
                call -> {
                  reads.incrementAndGet();
                  return call.proceed();
                }))) {
      for (String captured : new String[] {"first", "second"}) {
        Object closure = (Supplier<String> & Serializable) () -> captured;
        assertThat(clean(closure)).isEqualTo(Option.apply(closure));
      }
    }
    assertThat(reads).hasValue(1);
  }

  private static Option<Object> clean(Object closure) {
    return ClosureCleaner$.MODULE$.clean(closure, true, new scala.collection.mutable.HashMap<>());
  }
}
