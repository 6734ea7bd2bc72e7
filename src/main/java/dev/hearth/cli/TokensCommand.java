package dev.hearth.cli;

import dev.hearth.auth.tokens.TokenEntry;
import dev.hearth.auth.tokens.TokenFile;
import dev.hearth.common.SafeText;
import dev.hearth.common.StartFailure;
import io.smallrye.config.ConfigValidationException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code bin/hearth tokens}: shows or removes what the token file holds. It needs no server. */
final class TokensCommand {
  private static final String USAGE =
      "bin/hearth tokens (list | revoke USER) [--conf KEY=VALUE]... [--properties-file FILE]";
  private static final String ROW = "%-28s  %-25s  %s%n";

  private static final class Flags {
    @Parameters List<String> words = new ArrayList<>();

    @Option(
        names = {"--help", "-h"},
        usageHelp = true)
    boolean help;

    @Mixin LaunchOptions server = new LaunchOptions();
  }

  private final PrintStream out;
  private final PrintStream err;

  TokensCommand(PrintStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  /** Runs the command, and returns its exit status. */
  int run(List<String> arguments) {
    try {
      Flags flags = Arguments.parse(new Flags(), arguments);
      if (flags.help) {
        out.printf("Usage: %s%n%nShows who holds tokens, or removes all of one user's.%n", USAGE);
        return 0;
      } else if (flags.words.equals(List.of("list"))) {
        return list(file(flags));
      } else if (flags.words.size() == 2 && flags.words.get(0).equals("revoke")) {
        return revoke(file(flags), flags.words.get(1));
      }
      throw new IllegalArgumentException("give list, or revoke and one user");
    } catch (IllegalArgumentException e) {
      String cause = StringUtils.capitalize(e.getMessage());
      err.println(SafeText.escape("hearth: " + cause + ". Usage: " + USAGE));
      return 2;
    } catch (ConfigValidationException | StartFailure e) {
      err.println(FailureLine.of(e));
      return 1;
    }
  }

  private Path file(Flags flags) {
    return TokenCommand.tokenFile(TokenCommand.settings(flags.server, err));
  }

  private int list(Path path) {
    if (Files.notExists(path)) {
      err.println("Nobody holds a token: there is no " + path + ".");
      return 0;
    }
    TokenFile file = TokenFile.read(path);
    Instant now = Instant.now();
    out.printf(ROW, "EXPIRES", "ROLES", "USER");
    file.entries().values().stream()
        .sorted(
            Comparator.comparing(TokenEntry::user)
                .thenComparing(TokenEntry::expiryText)
                .thenComparing(TokenEntry::rolesText))
        .forEach(
            entry ->
                out.printf(
                    ROW,
                    entry.expiryText() + (entry.hasExpired(now) ? " (past)" : ""),
                    entry.rolesText(),
                    SafeText.escape(entry.user())));
    file.problems().forEach(problem -> err.printf("hearth: Mend %s: %s.%n", path, problem));
    return file.problems().isEmpty() ? 0 : 1;
  }

  private int revoke(Path path, String user) {
    try {
      int count = Files.notExists(path) ? 0 : TokenFile.revoke(path, user);
      if (count == 0) {
        err.printf("hearth: That user holds no token in %s. See bin/hearth tokens list.%n", path);
        return 1;
      }
      out.printf(
          "Revoked %s of %s. A running server refuses %s from its next call.%n",
          count == 1 ? "1 token" : count + " tokens",
          SafeText.escape(user),
          count == 1 ? "it" : "them");
      return 0;
    } catch (IOException e) {
      throw new StartFailure(
          "No token was revoked, because %s cannot be changed: %s."
              .formatted(path, e instanceof FileSystemException ? e : e.getMessage()),
          e);
    }
  }
}
