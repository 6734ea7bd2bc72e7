package dev.hearth.quotas;

import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.StateFile;
import dev.hearth.engine.ServerConfig;
import io.quarkus.runtime.Startup;
import io.quarkus.runtime.configuration.MemorySize;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The configured quotas, and on top of them an operator's changes. Only the changes are stored, so
 * the other quotas keep following the settings. A null user stands for the default.
 */
@Singleton
@Startup(Interceptor.Priority.LIBRARY_BEFORE)
public class QuotaStore {
  private final Quotas quotas;
  private final StateFile file;
  private final QuotaValues configured;
  private QuotaTable changes;

  @Inject
  QuotaStore(QuotasConfig config, ServerConfig server, Quotas quotas) {
    this(config, server.dataDir(), quotas);
  }

  QuotaStore(QuotasConfig config, Path dataDir, Quotas quotas) {
    this.quotas = quotas;
    this.file = new StateFile(dataDir, "quotas.json", "go back to the configured quotas");
    this.configured = fromSettings(config);
    this.changes = file.read(QuotaTable.class, table -> table).orElse(QuotaTable.EMPTY);
    quotas.enforce(inForce());
  }

  public final synchronized QuotaTable inForce() {
    return changes.with(null, changed -> configured.then(changed).withoutLifted());
  }

  public QuotaValues configured() {
    return configured;
  }

  /** The names of the default quotas that were changed or lifted. */
  public synchronized List<String> overridden() {
    return List.copyOf(changes.defaults().toJson().keySet());
  }

  public synchronized QuotaTable change(@Nullable String userId, QuotaValues values)
      throws IOException {
    return replace(changes.with(userId, earlier -> earlier.then(values)));
  }

  public synchronized QuotaTable reset(@Nullable String userId) throws IOException {
    return replace(changes.with(userId, earlier -> QuotaValues.NONE));
  }

  // Stored first: quotas that a caller has seen in force must still be so after a crash.
  private QuotaTable replace(QuotaTable next) throws IOException {
    if (next.equals(QuotaTable.EMPTY)) {
      file.delete();
    } else {
      file.write(next);
    }
    changes = next;
    quotas.enforce(inForce());
    return inForce();
  }

  private static QuotaValues fromSettings(QuotasConfig config) {
    Map<Quota, OptionalLong> values = new EnumMap<>(Quota.class);
    for (Quota quota : Quota.values()) {
      setting(config, quota).ifPresent(value -> values.put(quota, OptionalLong.of(value)));
    }
    try {
      return new QuotaValues(values);
    } catch (InvalidFieldException e) {
      throw e.asSettingOf("hearth.quotas");
    }
  }

  private static Optional<Long> setting(QuotasConfig config, Quota quota) {
    return switch (quota) {
      case MAX_QUERY_SECONDS -> config.maxQuerySeconds();
      case MAX_SLOTS_PER_USER -> config.maxSlotsPerUser();
      case MAX_SESSIONS_PER_USER -> config.maxSessionsPerUser();
      case MAX_STREAMS_PER_USER -> config.maxStreamsPerUser();
      case MAX_UPLOAD_BYTES_PER_SESSION ->
          config.maxUploadBytesPerSession().map(MemorySize::asLongValue);
    };
  }
}
