package dev.hearth.observability;

import dev.hearth.streams.KeptStreamView;
import dev.hearth.streams.KeptStreams;
import dev.hearth.streams.KeptStreamsChanged;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Three series for each kept stream, for as long as it is kept. */
@Singleton
class StreamMetrics {
  private record Labels(String user, String name) {}

  private final MeterRegistry registry;
  private final KeptStreams streams;
  private final Map<Labels, List<Meter>> meters = new HashMap<>();

  StreamMetrics(MeterRegistry registry, KeptStreams streams) {
    this.registry = registry;
    this.streams = streams;
  }

  synchronized void follow(@Observes KeptStreamsChanged event) {
    Set<Labels> kept =
        streams.list().stream()
            .map(stream -> new Labels(stream.userId(), stream.name()))
            .collect(Collectors.toSet());
    meters.forEach(
        (labels, series) -> {
          if (!kept.contains(labels)) {
            series.forEach(registry::remove);
          }
        });
    meters.keySet().retainAll(kept);
    kept.forEach(labels -> meters.computeIfAbsent(labels, this::register));
  }

  private List<Meter> register(Labels labels) {
    Tags tags = Tags.of("user", labels.user(), "name", labels.name());
    return List.of(
        Gauge.builder("hearth.stream.running", streams, read(labels, s -> s.running() ? 1 : 0))
            .description("1 while a kept stream is running, and 0 while it is retrying")
            .tags(tags)
            .register(registry),
        FunctionCounter.builder(
                "hearth.stream.restarts", streams, read(labels, KeptStreamView::restarts))
            .description("How often a kept stream was started again")
            .tags(tags)
            .register(registry),
        Gauge.builder("hearth.stream.progress.age", streams, read(labels, StreamMetrics::age))
            .description("The time since a kept stream last ran a trigger to its end")
            .baseUnit("seconds")
            .tags(tags)
            .register(registry));
  }

  /** Looks the stream up at each scrape, because a replacement takes its series over. */
  private static ToDoubleFunction<KeptStreams> read(
      Labels labels, ToDoubleFunction<KeptStreamView> value) {
    return all -> all.view(labels.user(), labels.name()).map(value::applyAsDouble).orElse(0.0);
  }

  private static double age(KeptStreamView stream) {
    Instant since = Objects.requireNonNullElse(stream.lastProgress(), stream.known());
    return Duration.between(since, Instant.now()).toMillis() / 1000.0;
  }
}
