package dev.hearth.session.snapshot;

import dev.hearth.common.SessionId;
import dev.hearth.variables.Limits;
import dev.hearth.variables.Refusal;
import dev.hearth.variables.VariableRules;
import java.io.Serializable;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A session's {@link WorkerSpec} as one request read it, and whether its variables were valid then.
 *
 * @param id random, so it reveals nothing. Requests that read the same state may share an id, but
 *     different states never do
 * @param refusal why no worker may start with it, or null if it is valid
 */
public record Snapshot(String id, SessionId session, WorkerSpec spec, @Nullable Refusal refusal)
    implements Serializable {
  /**
   * The Spark local property that carries the id to tasks and planning threads. It must not start
   * with "spark", or a session's conf of the same key would overwrite it.
   */
  public static final String LOCAL_PROPERTY = "hearth.snapshot";

  /** The header by which a callback from a streaming worker asks for its query's snapshot. */
  public static final String HEADER = "x-hearth-snapshot";

  /** Validates the variables against the limits, and returns a snapshot with a new id. */
  public static Snapshot take(SessionId session, WorkerSpec spec, Limits limits) {
    Refusal refusal = VariableRules.firstProblem(spec.environment(), limits).orElse(null);
    return new Snapshot(UUID.randomUUID().toString(), session, spec, refusal);
  }

  /** Whether the two differ in nothing but their ids. */
  public boolean saysTheSameAs(Snapshot other) {
    return spec.equals(other.spec) && Objects.equals(refusal, other.refusal);
  }
}
