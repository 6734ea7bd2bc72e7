package dev.hearth.durable.parts;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.StoredEntry;
import dev.hearth.secrecy.setup.Masking;
import dev.hearth.secrecy.setup.SessionSecrets;
import dev.hearth.session.Session;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values that are masked for a session. A view or a function can hold one long after its
 * variable is gone. Current values are stored too, because an operator can clear them while the
 * session is not restored.
 */
@Singleton
final class MaskedValuesPart implements Part<String> {
  private final Masking masking;

  MaskedValuesPart(Masking masking) {
    this.masking = masking;
  }

  @Override
  public PartKind kind() {
    return PartKind.MASKED_VALUE;
  }

  @Override
  public Map<String, String> entries(Session session) {
    SessionSecrets secrets = masking.of(session);
    // So that a value is stored in the same write as its variable.
    secrets.learn(session.environment());
    return secrets.byId();
  }

  @Override
  public void encode(Session session, String name, String entry, OutputStream out)
      throws IOException {
    out.write(entry.getBytes(UTF_8));
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    for (StoredEntry entry : stored) {
      masking.of(session).restore(entry.name(), new String(entry.bytes(), UTF_8));
    }
  }

  @Override
  public void undo(Session session, String name, @Nullable String written) {
    masking.of(session).restore(name, written);
  }
}
