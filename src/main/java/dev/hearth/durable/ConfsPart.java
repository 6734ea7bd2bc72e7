package dev.hearth.durable;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.hearth.access.ConfDropped;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Homes;
import dev.hearth.session.Session;
import dev.hearth.variables.Variables;
import jakarta.enterprise.event.Event;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.classic.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * The confs and variables in which a session differs from the server's defaults. The others are not
 * stored, because the next server has its own ports, folders and defaults. An empty entry means
 * that the session has unset one of the server's confs.
 */
@Singleton
final class ConfsPart implements Part<Optional<String>> {

  private final Supplier<Map<String, String>> servers = Suppliers.memoize(ConfsPart::readServers);
  private final Event<ConfDropped> dropped;

  ConfsPart(Event<ConfDropped> dropped) {
    this.dropped = dropped;
  }

  @Override
  public PartKind kind() {
    return PartKind.CONF;
  }

  // A session starts with the server's own String objects, so comparing by identity also finds a
  // conf that was explicitly set to the server's value.
  @SuppressWarnings("ReferenceEquality")
  @Override
  public Map<String, Optional<String>> entries(Session session) {
    Map<String, String> given = servers.get();
    Map<String, String> live = settings(session);
    Map<String, Optional<String>> own = new HashMap<>();
    synchronized (live) {
      live.forEach(
          (key, value) -> {
            if (value != given.get(key) && !key.equals(Homes.CONF)) {
              own.put(key, Optional.of(value));
            }
          });
      for (String key : given.keySet()) {
        if (!live.containsKey(key)) {
          own.put(key, Optional.empty());
        }
      }
    }
    // What a confined user cannot write, the server has, and will again.
    ConfinedUser.of(session.holder().session())
        .ifPresent(user -> own.keySet().removeIf(key -> !user.maySet(key, null)));
    return own;
  }

  @Override
  public void encode(Session session, String name, Optional<String> entry, OutputStream out)
      throws IOException {
    out.write(entry.map(value -> "=" + value).orElse("").getBytes(UTF_8));
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    Optional<ConfinedUser> confined = ConfinedUser.of(session.holder().session());
    List<StoredEntry> allowed = new ArrayList<>();
    for (StoredEntry entry : stored) {
      // The right to a secret is checked at each use, and may be granted again.
      if (confined.isEmpty()
          || Variables.namesSecret(entry.name())
          || confined.get().maySet(entry.name(), valueOf(entry))) {
        allowed.add(entry);
      } else if (!Objects.equals(valueOf(entry), settings(session).get(entry.name()))) {
        dropped.fire(new ConfDropped(session, entry.name()));
      }
    }
    apply(allowed, settings(session));
  }

  @SuppressWarnings("NullableOptional") // Part uses null for "no entry".
  @Override
  public void undo(Session session, String name, @Nullable Optional<String> written) {
    String before = written == null ? servers.get().get(name) : written.orElse(null);
    settings(session).compute(name, (key, refused) -> before);
  }

  /** The variables that a session would have if it were restored from these entries. */
  Variables environment(List<StoredEntry> stored) throws IOException {
    Map<String, String> confs = new HashMap<>(servers.get());
    apply(
        stored.stream()
            .filter(
                entry -> Variables.isVariable(entry.name()) || Variables.namesSecret(entry.name()))
            .toList(),
        confs);
    return Variables.fromConfs(confs);
  }

  private static void apply(List<StoredEntry> stored, Map<String, String> confs)
      throws IOException {
    for (StoredEntry entry : stored) {
      String value = valueOf(entry);
      confs.compute(entry.name(), (key, servers) -> value);
    }
  }

  private static @Nullable String valueOf(StoredEntry entry) throws IOException {
    String text = new String(entry.bytes(), UTF_8);
    return text.isEmpty() ? null : text.substring(1);
  }

  private static Map<String, String> settings(Session session) {
    return session.holder().session().sessionState().conf().settings();
  }

  private static Map<String, String> readServers() {
    Map<String, String> confs = new HashMap<>();
    SparkSession spark = SparkSession.getDefaultSession().get();
    for (Tuple2<String, String> conf : spark.sharedState().conf().getAll()) {
      confs.put(conf._1(), conf._2());
    }
    return confs;
  }
}
