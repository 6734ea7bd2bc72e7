package dev.hearth.admin.sessions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.common.StartFailure;
import dev.hearth.session.snapshot.SnapshotRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FingerprintsTest {
  private static final String KEY_FILE = "state/fingerprint-key.json";

  @TempDir Path dataDir;

  @Test
  void aFingerprintDependsOnTheValueAndTheDataFolder() {
    String first = new Fingerprints(dataDir).of("hunter2");
    assertThat(first).matches(Fingerprints.FORMAT);
    assertThat(new Fingerprints(dataDir).of("hunter2")).isEqualTo(first);
    assertThat(new Fingerprints(dataDir).of("hunter3")).isNotEqualTo(first);
    assertThat(new Fingerprints(dataDir.resolve("other")).of("hunter2")).isNotEqualTo(first);
  }

  @Test
  void theKeyThatTheReleaseWroteGivesItsFingerprints() {
    Path released = Path.of("src/test/python/e2e/released");
    assertThat(released.resolve("known.json"))
        .content()
        .contains(new Fingerprints(released.resolve("data")).of("hunter2"));
  }

  @Test
  void onlyItsOwnerCanReadTheKey() throws IOException {
    assertThat(new Fingerprints(dataDir).of("")).isNotEmpty();
    assertThat(Files.getPosixFilePermissions(dataDir.resolve(KEY_FILE)))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aDamagedKeyIsNeitherReplacedNorQuoted() throws IOException {
    String damaged = "{\"version\": 1, \"key\": \"c0ffee\"}";
    Files.createDirectories(dataDir.resolve("state"));
    Path file = Files.writeString(dataDir.resolve(KEY_FILE), damaged);
    assertThatThrownBy(() -> new Fingerprints(dataDir))
        .isInstanceOf(StartFailure.class)
        .hasMessageContaining(file.toString())
        .hasMessageNotContaining("c0ffee");
    assertThat(file).hasContent(damaged);
  }

  @Test
  void aBadPatternOfVisibleNamesStopsTheStart() {
    assertThatThrownBy(
            () ->
                new EnvironmentViews(
                    new Fingerprints(dataDir), new SnapshotRegistry(), () -> Optional.of("*")))
        .isInstanceOf(StartFailure.class)
        .hasMessageContaining("hearth.admin.visible-names");
  }
}
