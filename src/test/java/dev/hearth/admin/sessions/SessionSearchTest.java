package dev.hearth.admin.sessions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.common.SessionId;
import dev.hearth.session.SessionDirectory;
import dev.hearth.session.SessionState;
import dev.hearth.session.snapshot.SnapshotRegistry;
import dev.hearth.variables.Limits;
import dev.hearth.variables.Variables;
import jakarta.enterprise.inject.Vetoed;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionSearchTest {
  @TempDir Path dataDir;

  @ParameterizedTest
  @ValueSource(ints = {100, 1000})
  void aPageReadsItsOwnSessionsAndOneMore(int count) {
    CountingDirectory directory = new CountingDirectory(count);
    List<String> seen = new ArrayList<>();
    String token = "";
    do {
      directory.reads = 0;
      SessionPage page = page(directory, 20, token);
      token = page.nextPageToken();
      assertThat(page.totalSize()).isEqualTo(count);
      assertThat(directory.reads).isEqualTo(token.isEmpty() ? 20 : 21);
      page.sessions().forEach(session -> seen.add(session.sessionId()));
    } while (!token.isEmpty());
    assertThat(seen).hasSize(count).doesNotHaveDuplicates();
  }

  @Test
  void aPageHasADefaultSizeAndAGreatestOne() {
    CountingDirectory directory = new CountingDirectory(1001);
    assertThat(page(directory, 0, "").sessions()).hasSize(100);
    assertThat(page(directory, Integer.MAX_VALUE, "").sessions()).hasSize(1000);
  }

  private SessionPage page(SessionDirectory directory, int size, String token) {
    return new SessionSearch(directory, Map::of, new SnapshotRegistry(), new Fingerprints(dataDir))
        .page(
            new SessionQuery(null, null, "", "", null, null, size, token),
            Limits.DEFAULTS,
            user -> true);
  }

  @Vetoed
  private static final class CountingDirectory extends SessionDirectory {
    private final int count;
    private int reads;

    CountingDirectory(int count) {
      super(null, null);
      this.count = count;
    }

    @Override
    public List<SessionId> ids() {
      return IntStream.range(0, count).mapToObj(n -> new SessionId("u" + n % 7, "s" + n)).toList();
    }

    @Override
    public Map<SessionId, Integer> runningOperations() {
      return Map.of();
    }

    @Override
    public Optional<SessionState> read(SessionId id) {
      reads++;
      return Optional.of(new SessionState(id, Instant.EPOCH, Instant.EPOCH, Variables.EMPTY));
    }
  }
}
