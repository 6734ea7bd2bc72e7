package dev.hearth.session;

import java.time.Duration;
import java.time.Instant;
import org.apache.spark.SparkConf;

/**
 * Spark's session timeout, applied to stored sessions. Time counts while the server is down.
 *
 * @param millis -1 for none
 */
public record IdleLimit(long millis) {
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

  public static IdleLimit of(SparkConf conf) {
    return new IdleLimit(
        conf.getTimeAsMs("spark.connect.session.manager.defaultSessionTimeout", "60m"));
  }

  /**
   * How often last-access times are stored. Read-only queries do not write to the store themselves.
   */
  public Duration precision() {
    return millis < 0 ? Duration.ofMinutes(5) : Duration.ofMillis(Math.max(100, millis / 20));
  }

  public Duration pause() {
    return precision().compareTo(LONGEST_PAUSE) < 0 ? precision() : LONGEST_PAUSE;
  }

  /**
   * Whether a session has expired, with a margin for an access that a crash kept from being stored.
   */
  public boolean hasPassed(Instant accessed) {
    Duration idle = Duration.between(accessed, Instant.now()).minus(precision()).minus(pause());
    return millis >= 0 && idle.toMillis() > millis;
  }
}
