package dev.hearth.session;

import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.ml.InternalFunctionRegistration;

/**
 * Registers MLlib's functions for the first session, which is usually the rehearsal's. Spark would
 * spend a sixth of the start on it, so application.properties takes its service file out.
 */
@Singleton
final class MlFunctions {
  /** The work is in a static initializer, so it is done once and a second caller waits for it. */
  void register(@Observes @Priority(0) SessionRequested event) {
    new InternalFunctionRegistration().apply(new SparkSessionExtensions());
  }
}
