package dev.hearth.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.auth.Caller;
import dev.hearth.auth.tokens.TokenStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TokenCommandTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  @TempDir Path folder;

  private int run(String... arguments) {
    out.reset();
    List<String> words = new ArrayList<>(List.of(arguments));
    words.add(0, "--conf=hearth.data-dir=" + folder.resolve("data"));
    return new TokenCommand(new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8))
        .run(words);
  }

  private int runWithFile(String text) throws IOException {
    return run("ada", "user", "--properties-file=" + Files.writeString(folder.resolve("f"), text));
  }

  private String printed() {
    return out.toString(UTF_8).strip();
  }

  private Path file() {
    return folder.resolve("data/tokens");
  }

  @Test
  void printsAUrlAndStoresOnlyAHashThatOthersCannotRead() throws IOException {
    assertThat(run("Zoë a;b=c", "user")).isZero();

    assertThat(printed())
        .matches("sc://localhost:15002/;user_id=Zo%C3%AB%20a%3Bb%3Dc;token=hearth_[\\w-]{43}");
    String token = printed().replaceFirst(".*token=", "");
    assertThat(new TokenStore(file(), true).find(token, Instant.now()).map(Caller::name))
        .contains("Zoë a;b=c");
    assertThat(Files.readString(file()) + err.toString(UTF_8)).doesNotContain(token);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
        .isEqualTo("rw-------");
  }

  @Test
  void keepsWhatTheFileHoldsEvenWithoutAFinalNewline() throws IOException {
    run("ada", "user", "--bare");
    String first = printed();
    Files.writeString(file(), Files.readString(file()) + "# a note");

    run("--bare", "--expires=2d", "bob", "viewer,user");

    TokenStore store = new TokenStore(file(), true);
    Instant now = Instant.now();
    assertThat(store.find(first, now.plus(Duration.ofDays(999)))).isPresent();
    assertThat(store.find(printed(), now.plus(Duration.ofHours(47))).orElseThrow().roleLabels())
        .containsExactlyInAnyOrder("user", "viewer");
    assertThatThrownBy(() -> store.find(printed(), now.plus(Duration.ofHours(49))))
        .hasMessageContaining("expired");
    assertThat(Files.readAllLines(file())).contains("# a note");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ada | give a user and a role",
        "ada;user;admin | give a user and a role",
        "ada;root | a role must be user, trusted, gateway, viewer or admin",
        "';user' | the user must not be empty",
        "'a\nb;user' | control character",
        "ada;user;--expires | --expires needs a value",
        "ada;user;--expires;30 | such as 90m",
        "ada;user;--expires;-1d | such as 90m",
        "ada;user;--expire=1d | no flag --expire"
      })
  void aMistakeGetsOneLineAndChangesNothing(String arguments, String cause) {
    assertThat(run(arguments.split(";"))).isEqualTo(2);

    assertThat(err.toString(UTF_8).lines()).singleElement().asString().contains(cause, "Usage:");
    assertThat(printed()).isEmpty();
    assertThat(file()).doesNotExist();
  }

  @Test
  void theUrlHasTheFilesPortWhateverElseTheFileSets() throws IOException {
    assertThat(runWithFile("hearth.connect-port 15003\nhearth.limits.max-variables 5")).isZero();
    assertThat(printed()).startsWith("sc://localhost:15003/");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hearth.connect-port=\"15003\"",
        "hearth.connect-port=15,003",
        "hearth.connect-port=150030",
        "hearth.Connect_Port=15003",
        "hearth.conect-port=15003"
      })
  void aPortThatTheServerWouldRefuseMakesNoToken(String line) throws IOException {
    assertThat(runWithFile(line)).isEqualTo(1);

    assertThat(err.toString(UTF_8))
        .contains("hearth.connect-port")
        .doesNotContain("Exception", "SRCFG");
    assertThat(file()).doesNotExist();
  }

  @Test
  void aKeyThatTheServerWouldIgnoreIsNamed() throws IOException {
    runWithFile("HEARTH.CONNECT-PORT=15003");
    assertThat(err.toString(UTF_8)).contains("Ignoring 'HEARTH.CONNECT-PORT'");
  }

  @Test
  void helpMakesNoToken() {
    assertThat(run("ada", "user", "--help")).isZero();
    assertThat(printed()).startsWith("Usage:");
    assertThat(file()).doesNotExist();
  }

  @Test
  void noTokenIsPrintedIfItsHashCannotBeStored() throws IOException {
    Files.createDirectories(file());

    assertThat(run("ada", "user")).isEqualTo(1);

    assertThat(printed()).isEmpty();
    assertThat(err.toString(UTF_8)).contains(file().toString());
  }
}
