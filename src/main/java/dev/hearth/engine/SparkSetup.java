package dev.hearth.engine;

import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.Hooks;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.sparkproject.connect.grpc.ServerInterceptor;

/**
 * The confs, hooks and class loader that Spark will start with, seeded with the operator's confs.
 */
public final class SparkSetup {
  private final Map<String, String> confs;
  private final Map<Hook, Handler> handlers = new HashMap<>();
  private ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

  public SparkSetup(Map<String, String> confs) {
    this.confs = new TreeMap<>(confs);
  }

  public Optional<String> get(String key) {
    return Optional.ofNullable(confs.get(key));
  }

  /** Sets a conf, whatever the operator said. */
  public void set(String key, String value) {
    confs.put(key, value);
  }

  /** Sets a conf unless the operator did. */
  public void setDefault(String key, String value) {
    confs.putIfAbsent(key, value);
  }

  /** Adds to a comma-separated list, after the operator's own entries. */
  public void append(String key, String value) {
    Stream<String> present = Arrays.stream(confs.getOrDefault(key, "").split(","));
    confs.put(
        key,
        Stream.concat(present.map(String::strip), Stream.of(value))
            .filter(entry -> !entry.isEmpty())
            .distinct()
            .collect(Collectors.joining(",")));
  }

  /** Adds a gRPC interceptor to both Connect listeners. Spark makes it by name. */
  public void intercept(Class<? extends ServerInterceptor> interceptor) {
    append("spark.connect.grpc.interceptor.classes", interceptor.getName());
  }

  /** Routes a hook's calls in the server's JVM to the handler. A second handler is an error. */
  public void hook(Hook hook, Handler handler) {
    if (handlers.putIfAbsent(hook, handler) != null) {
      throw Hooks.secondHandler(hook);
    }
  }

  Map<Hook, Handler> handlers() {
    return handlers;
  }

  /** Whether tasks run in this JVM. */
  public boolean isLocal() {
    return get("spark.master").orElse("local").matches("local(\\[.*])?");
  }

  /** The loader through which the driver finds users' classes. */
  public ClassLoader classLoader() {
    return classLoader;
  }

  public void useClassLoader(ClassLoader loader) {
    classLoader = loader;
  }

  /** A copy of the confs so far. */
  public Map<String, String> confs() {
    return new TreeMap<>(confs);
  }
}
