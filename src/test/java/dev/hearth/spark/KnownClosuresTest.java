package dev.hearth.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.inventory.CoreHooks;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.util.ClosureCleaner$;
import org.junit.jupiter.api.Test;
import scala.Function1;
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
        Function1<String, String> step = text -> text + captured;
        // Spark knows only Scala's lambdas, and this makes one.
        Object closure = step.andThen(step);
        assertThat(clean(closure)).isEqualTo(Option.apply(closure));
      }
    }
    assertThat(reads).hasValue(1);
  }

  private static Option<Object> clean(Object closure) {
    return ClosureCleaner$.MODULE$.clean(closure, true, new scala.collection.mutable.HashMap<>());
  }
}
