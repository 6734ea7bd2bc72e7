package dev.hearth.workers.setup;

import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.UriBuilder;
import jakarta.ws.rs.ext.RuntimeDelegate;
import org.glassfish.jersey.uri.internal.JerseyUriBuilder;
import org.jboss.resteasy.reactive.common.jaxrs.RuntimeDelegateImpl;

/**
 * Lets a session upload an archive under a name, as in {@code environment.zip#environment}. Spark
 * makes its URI by calling toString() on a JAX-RS builder. Jersey's builder returns the URI there
 * and Quarkus's does not, so this makes Jersey's the default.
 */
@Singleton
final class ArchiveUris implements SparkCustomizer {
  @Override
  public void customize(SparkSetup setup) {
    RuntimeDelegate.setInstance(
        new RuntimeDelegateImpl() {
          @Override
          public UriBuilder createUriBuilder() {
            return new JerseyUriBuilder();
          }
        });
  }
}
