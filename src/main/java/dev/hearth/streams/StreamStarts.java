package dev.hearth.streams;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.scheduling.Owners;
import dev.hearth.scheduling.StreamQuota;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.SchedulingHooks;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.internal.SessionState;
import scala.Option;

/**
 * Sees every stream just before Spark starts it: applies the quota, and guards kept checkpoints.
 */
@Singleton
final class StreamStarts implements SparkCustomizer {
  private final KeptStreams streams;
  private final StreamQuota quota;

  StreamStarts(KeptStreams streams, StreamQuota quota) {
    this.streams = streams;
    this.quota = quota;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(SchedulingHooks.START_STREAM, this::start);
  }

  private Object start(Call call) throws Exception {
    Optional<Launch> launch = Launch.ofThisThread();
    if (launch.isPresent()) {
      claim(launch.get().stream(), checkpointOf(call).orElseThrow());
      launch.get().commit();
      return call.proceed();
    }
    if (streams.all().findAny().isPresent()) {
      checkpointOf(call).ifPresent(path -> requireFree(path, any -> true));
    }
    Dataset<?> input = call.argument(3);
    Optional<String> user = Owners.userOfThread(input.sparkSession().sparkContext());
    return user.isEmpty()
        ? call.proceed()
        : quota.admit(user.get(), () -> streams.countOf(user.get()), call::proceed);
  }

  private synchronized void claim(KeptStream stream, String checkpoint) {
    KeptDefinition definition = stream.definition();
    requireFree(checkpoint, other -> !other.isNamed(stream.session().userId(), definition.name()));
    stream.define(definition.withCheckpoint(checkpoint));
  }

  /** Spark stops the stream that has a new one's checkpoint, so the two would take turns. */
  private void requireFree(String checkpoint, Predicate<KeptStream> rival) {
    if (streams.all().filter(rival).anyMatch(s -> s.definition().checkpoint().equals(checkpoint))) {
      throw StartRequest.invalid(
          "A kept stream has this checkpoint. Replace that stream by starting a kept one of its"
              + " name, stop it first, or choose another checkpoint.");
    }
  }

  /** Empty for a temporary checkpoint, or one with a random name. */
  private static Optional<String> checkpointOf(Call call) throws IOException {
    Option<String> name = call.argument(0);
    Option<String> given = call.argument(2);
    SessionState state = call.<Dataset<?>>argument(3).sparkSession().sessionState();
    Option<String> parent = state.conf().checkpointLocation();
    if (given.isEmpty() && (parent.isEmpty() || name.isEmpty())) {
      return Optional.empty();
    }
    Path path = given.isDefined() ? new Path(given.get()) : new Path(parent.get(), name.get());
    return Optional.of(path.getFileSystem(state.newHadoopConf()).makeQualified(path).toString());
  }
}
