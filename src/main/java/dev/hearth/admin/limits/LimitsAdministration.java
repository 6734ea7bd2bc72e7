package dev.hearth.admin.limits;

import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.limits.LimitsPreview.BrokenSession;
import dev.hearth.admin.sessions.EnvironmentView.Problem;
import dev.hearth.admin.sessions.SessionSearch;
import dev.hearth.common.JsonBinding;
import dev.hearth.common.SessionId;
import dev.hearth.quotas.QuotaStore;
import dev.hearth.session.SessionState;
import dev.hearth.variables.Limits;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls on the limits, for REST and gRPC alike. */
@Singleton
public class LimitsAdministration {
  private final LimitsStore store;
  private final QuotaStore quotas;
  private final SessionSearch search;
  private final AdminAudit audit;

  LimitsAdministration(
      LimitsStore store, QuotaStore quotas, SessionSearch search, AdminAudit audit) {
    this.store = store;
    this.quotas = quotas;
    this.search = search;
    this.audit = audit;
  }

  public LimitsView get() {
    return view(store.inForce(), null);
  }

  public LimitsView update(LimitsChange change, boolean dryRun) {
    if (dryRun) {
      return view(store.inForce(), search.invalidUnder(store.preview(change)));
    }
    Limits inForce = store.change(change);
    audit.record("UpdateLimits", JsonBinding.tree(change).toString(), "changed");
    return view(inForce, search.invalidUnder(inForce));
  }

  /**
   * Lists the sessions that a change would newly invalidate. Unlike a dry run, a viewer may call
   * it.
   */
  public LimitsPreview preview(LimitsChange change) {
    Limits now = store.inForce();
    Limits then = store.preview(change);
    List<BrokenSession> broken = new ArrayList<>();
    int stillInvalid = 0;
    for (SessionState state : search.all().toList()) {
      List<Problem> problems = Problem.of(state.environment(), then);
      if (problems.isEmpty()) {
        continue;
      }
      if (Problem.of(state.environment(), now).isEmpty()) {
        broken.add(new BrokenSession(state.id().userId(), state.id().sessionId(), problems));
      } else {
        stillInvalid++;
      }
    }
    return new LimitsPreview(broken, stillInvalid);
  }

  public Overrides overrides() {
    return new Overrides(store.overridden(), quotas.overridden(), quotas.configured());
  }

  public LimitsView reset() {
    Limits inForce = store.reset();
    audit.record("ResetLimits", "all limits", "reset");
    return view(inForce, null);
  }

  private LimitsView view(Limits inForce, @Nullable List<SessionId> invalidSessions) {
    return new LimitsView(
        inForce.maxVariables(),
        inForce.maxNameLength(),
        inForce.maxTotalSizeBytes(),
        store.configured(),
        invalidSessions);
  }
}
