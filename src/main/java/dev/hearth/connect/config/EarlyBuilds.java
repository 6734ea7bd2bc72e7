package dev.hearth.connect.config;

import dev.hearth.python.setup.SessionEnvironments;
import dev.hearth.session.RequestScope;
import dev.hearth.session.Session;
import dev.hearth.session.snapshot.CurrentUploads;
import dev.hearth.session.snapshot.PythonChoice;
import dev.hearth.session.snapshot.UploadList;
import dev.hearth.session.snapshot.WorkerSpec;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Begins a build as soon as any request has written a session's packages. */
@Singleton
public final class EarlyBuilds implements RequestScope {
  private final SessionEnvironments environments;
  private final CurrentUploads uploads;

  EarlyBuilds(SessionEnvironments environments, CurrentUploads uploads) {
    this.environments = environments;
    this.uploads = uploads;
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    try {
      return work.get();
    } finally {
      if (request.message() != null) {
        follow(request.session(), request.snapshot().spec());
      }
    }
  }

  private void follow(Session session, WorkerSpec earlier) {
    PythonChoice before = earlier.python();
    Map<String, String> confs = session.holder().session().sessionState().conf().settings();
    if (before.packages().isEmpty() && !confs.containsKey(PythonChoice.PACKAGES)) {
      return;
    }
    UploadList uploaded = uploads.of(session.holder().serverSessionId());
    synchronized (confs) {
      environments.follow(
          session, WorkerSpec.of(confs, before.version(), uploaded, earlier.home()).python());
    }
  }
}
