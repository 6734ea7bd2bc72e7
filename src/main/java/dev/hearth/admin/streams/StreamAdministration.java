package dev.hearth.admin.streams;

import dev.hearth.admin.AdminAudit;
import dev.hearth.admin.AdminException;
import dev.hearth.admin.CallerRights;
import dev.hearth.admin.streams.StreamList.StreamInfo;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SafeText;
import dev.hearth.errors.CallStatus;
import dev.hearth.streams.KeptStreams;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.inject.Singleton;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The calls on kept streams, for REST and gRPC alike. */
@Singleton
public class StreamAdministration {
  private final KeptStreams streams;
  private final CallerRights rights;
  private final AdminAudit audit;
  private final SecurityIdentity identity;

  StreamAdministration(
      KeptStreams streams, CallerRights rights, AdminAudit audit, SecurityIdentity identity) {
    this.streams = streams;
    this.rights = rights;
    this.audit = audit;
    this.identity = identity;
  }

  StreamList list() {
    return new StreamList(
        streams.list().stream()
            .filter(stream -> rights.sees(stream.userId()))
            .map(StreamInfo::of)
            .toList());
  }

  /**
   * Ends a stream for good.
   *
   * @param owner null for the caller
   */
  void delete(@Nullable String owner, String name) {
    String caller = identity.getPrincipal().getName();
    String user = Objects.requireNonNullElse(owner, caller);
    if (name.isEmpty()) {
      throw new InvalidFieldException("name", "is required");
    }
    if (rights.sees(user) && !rights.controls(user)) {
      throw new AdminException(
          CallStatus.FORBIDDEN, null, "Another user's stream needs a token with the role admin.");
    }
    String reason = "It was ended through the admin API by '" + SafeText.name(caller) + "'.";
    try {
      if (!rights.controls(user) || !streams.delete(user, name, reason)) {
        throw new AdminException(
            CallStatus.NOT_FOUND,
            "name",
            "names no kept stream of the user '" + SafeText.name(user) + "'");
      }
    } catch (UncheckedIOException e) {
      throw AdminException.notStored("kept streams", Objects.requireNonNull(e.getCause()));
    }
    String target =
        "stream '%s' of user '%s'".formatted(SafeText.escape(name), SafeText.escape(user));
    audit.record("DeleteStream", target, "ended");
  }
}
