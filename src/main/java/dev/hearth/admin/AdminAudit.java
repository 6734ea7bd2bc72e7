package dev.hearth.admin;

import dev.hearth.audit.AuditLog;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.inject.Singleton;

/** Writes to the audit log in the name of the current call's caller. */
@Singleton
public class AdminAudit {
  private final AuditLog audit;
  private final SecurityIdentity identity;

  AdminAudit(AuditLog audit, SecurityIdentity identity) {
    this.audit = audit;
    this.identity = identity;
  }

  public void record(String action, String target, String result) {
    audit.record(identity.getPrincipal().getName(), action, target, result);
  }

  /**
   * Records a refused change. The REST and gRPC layers call this, since they refuse some
   * themselves.
   */
  public void refused(String call, String target, String why) {
    record(call, target, AuditLog.REFUSED + why);
  }
}
