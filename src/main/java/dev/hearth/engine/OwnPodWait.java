package dev.hearth.engine;

import io.fabric8.kubernetes.client.KubernetesClientTimeoutException;
import java.util.logging.Logger;

/**
 * On Kubernetes, a starting Spark waits a second for its own pod to be ready, and logs the timeout
 * as an error. The server's pod is ready only after Spark has started, so that is no news.
 */
final class OwnPodWait {
  /** A field, because a logger that nothing refers to is collected with its filter. */
  private static final Logger SPARKS = Logger.getLogger("org.apache.spark.util.Utils");

  private OwnPodWait() {}

  static void keepOutOfTheLog() {
    SPARKS.setFilter(line -> !(line.getThrown() instanceof KubernetesClientTimeoutException));
  }
}
