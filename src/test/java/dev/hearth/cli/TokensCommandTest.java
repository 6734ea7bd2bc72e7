package dev.hearth.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.auth.tokens.TokenStore;
import dev.hearth.auth.tokens.Tokens;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokensCommandTest {
  private static final String FILE =
      String.join(
          "\r\n",
          "\uFEFFhearth-tokens 1",
          Tokens.hash("first") + " user never Zoë B",
          "# Zoë B",
          Tokens.hash("other") + " admin,user 2001-01-01T00:00:00Z Zoë",
          Tokens.hash("kept") + " user never zoë B",
          "  " + Tokens.hash("second") + "\tviewer never Zoë B ");

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  @TempDir Path folder;

  private int run(String... arguments) {
    List<String> words = new ArrayList<>(List.of(arguments));
    words.add("--conf=hearth.data-dir=" + folder);
    return new TokensCommand(new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8))
        .run(words);
  }

  @Test
  void listsEachTokenByUserWithoutItsHash() throws IOException {
    Files.writeString(folder.resolve("tokens"), FILE);

    assertThat(run("list")).isZero();

    assertThat(out.toString(UTF_8).lines().map(line -> line.replaceAll(" {2,}", "|")))
        .containsExactly(
            "EXPIRES|ROLES|USER",
            "2001-01-01T00:00:00Z (past)|user,admin|Zoë",
            "never|user|Zoë B",
            "never|viewer|Zoë B",
            "never|user|zoë B");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void revokesOnlyThatUsersTokensOnARunningServer(String name) throws IOException {
    Charset charset = Charset.forName(name);
    Path file = Files.writeString(folder.resolve("tokens"), FILE, charset);
    TokenStore server = new TokenStore(file, true);
    assertThat(server.find("first", Instant.now())).isPresent();

    assertThat(run("revoke", "Zoë B")).isZero();

    assertThat(out.toString(UTF_8)).contains("2 tokens");
    assertThat(server.find("first", Instant.now())).isEmpty();
    assertThat(server.find("second", Instant.now())).isEmpty();
    assertThat(new TokenStore(file, true).find("kept", Instant.now())).isPresent();
    assertThat(Files.readString(file, charset)).contains("# Zoë B\r\n", Tokens.hash("other"));
  }

  @Test
  void aMistakeChangesNothing() throws IOException {
    assertThat(run("revoke", "ada")).isEqualTo(1);
    assertThat(run("list")).isZero();
    // An empty file would close an open server.
    assertThat(folder).isEmptyDirectory();

    Path file = Files.writeString(folder.resolve("tokens"), FILE);
    assertThat(run("revoke", "Zoe")).isEqualTo(1);
    assertThat(run("revoke", "Zoë", "B")).isEqualTo(2);
    assertThat(run()).isEqualTo(2);
    assertThat(Files.readString(file)).isEqualTo(FILE);

    Files.writeString(file, FILE.replace("tokens 1", "tokens 2"));
    assertThat(run("revoke", "Zoë")).isEqualTo(1);
    assertThat(err.toString(UTF_8)).contains("not version 1");
  }
}
