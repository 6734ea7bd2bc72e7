package dev.hearth.connect;

import dev.hearth.common.CurrentQuery;
import dev.hearth.common.SessionId;
import dev.hearth.common.SessionOwned;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.RequestScope;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.ConnectHooks;
import dev.hearth.workers.pool.CallbackVariables;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Descriptors.FieldDescriptor;
import org.sparkproject.connect.protobuf.Message;
import scala.collection.mutable.HashMap;

/**
 * Gives each stream's foreachBatch function temporary views of its own. The functions of all of a
 * session's streams call back as that session, so two that gave their batches one name would read
 * each other's rows.
 */
@Singleton
public final class StreamViews implements SparkCustomizer, RequestScope {
  /**
   * @param startedBy the query id of the request that started both the stream and its worker
   */
  private record StreamKey(SessionId session, String startedBy) {}

  private record Callback(StreamKey stream, SessionCatalog catalog, ViewOverlay views) {}

  private static final ThreadLocal<Callback> SERVED = new ThreadLocal<>();

  private final Map<StreamKey, ViewOverlay> running = new ConcurrentHashMap<>();

  /** Names the stream whose function this thread serves, if any. */
  public static Optional<String> servedStream() {
    return Optional.ofNullable(SERVED.get()).map(callback -> callback.stream().startedBy());
  }

  /** The views of that stream, for measuring. */
  public static Optional<SessionOwned> servedViews() {
    return Optional.ofNullable(SERVED.get()).map(Callback::views);
  }

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(ConnectHooks.TEMP_VIEWS, StreamViews::viewsOf);
  }

  /** Keeps a stream's views while it runs. Its thread has inherited the request's query id. */
  @Nullable Object whileRunning(SessionId session, Supplier<@Nullable Object> stream) {
    StreamKey key = new StreamKey(session, CurrentQuery.id().orElse(""));
    ViewOverlay views = new ViewOverlay();
    running.put(key, views);
    try {
      return stream.get();
    } finally {
      running.remove(key);
      views.release();
    }
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    Optional<Callback> callback = callbackIn(request);
    if (callback.isEmpty()) {
      return work.get();
    }
    SERVED.set(callback.get());
    try {
      return work.get();
    } finally {
      SERVED.remove();
    }
  }

  private Optional<Callback> callbackIn(Request request) {
    Optional<StreamKey> stream =
        Optional.ofNullable(request.message())
            .map(StreamViews::clientType)
            .flatMap(CallbackVariables::requestThatStarted)
            .map(id -> new StreamKey(request.session().id(), id));
    ViewOverlay views = stream.map(running::get).orElse(null);
    if (views == null) {
      return Optional.empty();
    }
    SessionCatalog catalog = request.session().holder().session().sessionState().catalog();
    return stream.map(key -> new Callback(key, catalog, views));
  }

  private static String clientType(Message request) {
    FieldDescriptor field = request.getDescriptorForType().findFieldByName("client_type");
    return field == null ? "" : (String) request.getField(field);
  }

  private static HashMap<String, TemporaryViewRelation> viewsOf(Call call) {
    HashMap<String, TemporaryViewRelation> ofSession = call.proceed();
    SessionCatalog catalog = call.self();
    Callback callback = SERVED.get();
    if (callback == null || !callback.catalog().equals(catalog)) {
      return ofSession;
    }
    synchronized (catalog) {
      return callback.views().over(ofSession);
    }
  }
}
