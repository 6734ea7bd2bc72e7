package dev.hearth.request;

import dev.hearth.access.ConfinedUser;
import dev.hearth.connect.Refusals;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.IncomingCall;
import dev.hearth.session.RequestScope;
import dev.hearth.session.Session;
import dev.hearth.session.Sessions;
import dev.hearth.session.snapshot.CurrentUploads;
import dev.hearth.session.snapshot.LatestSnapshot;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.session.snapshot.UploadList;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import dev.hearth.variables.CurrentLimits;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Descriptors.FieldDescriptor;
import org.sparkproject.connect.protobuf.Message;

/**
 * Takes one snapshot for each request, and runs the request through {@link RequestSteps}. Only the
 * snapshot's id travels, as a local property, which Spark hands on to tasks and to the threads of
 * AQE, broadcasts and streams.
 */
@Singleton
final class RequestSnapshots implements SparkCustomizer {
  /** PySpark's client_type ends like this, after whatever its user has put in front. */
  private static final Pattern CLIENT_PYTHON =
      Pattern.compile("\\bpython/(\\d{1,2}\\.\\d{1,3})\\S{0,32}$");

  private final Sessions sessions;
  private final CurrentUploads uploads;
  private final SnapshotRegistry snapshots;
  private final CurrentLimits limits;
  private final Refusals refusals;
  private final RequestSteps steps;
  private final WorkerGrants grants;

  RequestSnapshots(
      Sessions sessions,
      CurrentUploads uploads,
      SnapshotRegistry snapshots,
      CurrentLimits limits,
      Refusals refusals,
      RequestSteps steps,
      WorkerGrants grants) {
    this.sessions = sessions;
    this.uploads = uploads;
    this.snapshots = snapshots;
    this.limits = limits;
    this.refusals = refusals;
    this.steps = steps;
    this.grants = grants;
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(ConnectHooks.REQUEST, this::serve);
    setup.intercept(IncomingCall.class);
  }

  private @Nullable Object serve(Call call) {
    Session session = sessions.of(call.self());
    IncomingCall.Details incoming = IncomingCall.take();
    SparkContext context = session.holder().session().sparkContext();
    String outer = context.getLocalProperty(Snapshot.LOCAL_PROPERTY);
    try (SnapshotRegistry.Lease lease = hold(session, incoming)) {
      Snapshot snapshot = lease.snapshot();
      context.setLocalProperty(Snapshot.LOCAL_PROPERTY, snapshot.id());
      return steps.run(
          new RequestScope.Request(session, snapshot, incoming.message()), call::proceed);
    } catch (Exception e) {
      refusals.report(session.id(), e);
      throw e;
    } finally {
      // Analyze and Config run on pooled threads, which must not keep this request's snapshot.
      context.setLocalProperty(Snapshot.LOCAL_PROPERTY, outer);
    }
  }

  private SnapshotRegistry.Lease hold(Session session, IncomingCall.Details incoming) {
    Optional<Snapshot> ofStream =
        Optional.ofNullable(incoming.snapshotId())
            .flatMap(snapshots::find)
            .filter(asked -> asked.session().equals(session.id()))
            .filter(asked -> grants.isStillGranted(session, asked.spec()));
    if (ofStream.isPresent()) {
      return snapshots.hold(ofStream.get());
    }
    String owner = session.holder().serverSessionId();
    while (true) {
      UploadList uploaded = uploads.of(owner);
      long granted = grants.version();
      SnapshotRegistry.Lease lease = snapshots.hold(take(session, incoming.message(), uploaded));
      // If an upload was replaced just before the hold, its file may be gone, so try again.
      // Likewise a rotation or a revoke may have missed this snapshot.
      if (uploaded.equals(uploads.of(owner)) && granted == grants.version()) {
        return lease;
      }
      lease.close();
    }
  }

  private Snapshot take(Session session, @Nullable Message request, UploadList uploaded) {
    String python = request == null ? null : clientPython(request);
    Map<String, String> confs = session.holder().session().sessionState().conf().settings();
    ConfinedUser user = ConfinedUser.of(session.holder().session()).orElse(null);
    String home = user == null ? null : user.home().toString();
    WorkerSpec spec;
    synchronized (confs) {
      spec = WorkerSpec.of(confs, python, uploaded, home);
    }
    return session
        .resource(LatestSnapshot.class, LatestSnapshot::new)
        .unlessChanged(grants.take(session, user, spec, limits.get()));
  }

  private static @Nullable String clientPython(Message request) {
    FieldDescriptor field = request.getDescriptorForType().findFieldByName("client_type");
    Matcher version = CLIENT_PYTHON.matcher(field == null ? "" : (String) request.getField(field));
    return version.find() ? version.group(1) : null;
  }
}
