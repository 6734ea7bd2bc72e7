package dev.hearth.auth.tokens;

import dev.hearth.auth.AccessDeniedException;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Role;
import dev.hearth.common.FileWatch;
import dev.hearth.common.StartFailure;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks tokens up in the token file, and rereads it when it changes. A damaged line disables only
 * its own token. Falling back to the old contents would let a typo undo a revocation in the same
 * edit.
 */
public final class TokenStore {
  private static final Logger LOG = LoggerFactory.getLogger(TokenStore.class);

  private final Path path;
  private final FileWatch watch;
  private TokenFile contents = TokenFile.parse("");
  private volatile boolean inUse;

  /** Reads the file, and stops the start if it is damaged, or if it was named and is missing. */
  public TokenStore(Path path, boolean named) {
    this.path = path;
    this.watch = new FileWatch(path);
    this.inUse = named || exists();
    if (inUse) {
      contents = TokenFile.read(path);
      if (!contents.problems().isEmpty()) {
        throw new StartFailure(
            "The token file %s cannot be used: %s. Mend it, or make a new one with: %s"
                .formatted(path, contents.problems().get(0), "bin/hearth token USER ROLE"));
      }
      logDoubts(contents);
    }
  }

  /** Whether the file has existed since the start. Deleting it never opens a running server. */
  public boolean inUse() {
    if (!inUse && exists()) {
      inUse = true;
      LOG.info("The token file {} has appeared, so calls need a token from now on.", path);
    }
    return inUse;
  }

  /** The token's holder, or empty if the file does not know the token. */
  public Optional<Caller> find(String token, Instant now) {
    TokenEntry entry = inUse() ? current().entries().get(Tokens.hash(token)) : null;
    if (entry == null) {
      return Optional.empty();
    }
    if (entry.hasExpired(now)) {
      throw AccessDeniedException.expiredToken(entry.user());
    }
    return Optional.of(new Caller(entry.user(), entry.roles()));
  }

  public boolean has(String holder, Role role, Instant now) {
    return inUse()
        && current().entries().values().stream()
            .anyMatch(
                entry ->
                    entry.user().equals(holder)
                        && entry.roles().contains(role)
                        && !entry.hasExpired(now));
  }

  private boolean exists() {
    return Files.exists(path, LinkOption.NOFOLLOW_LINKS);
  }

  private synchronized TokenFile current() {
    if (watch.mayHaveChanged()) {
      TokenFile latest = TokenFile.read(path);
      if (!latest.problems().isEmpty() && !latest.equals(contents)) {
        LOG.warn(
            "The token file {} needs mending: {}. Tokens still accepted: {}.",
            path,
            String.join("; ", latest.problems()),
            latest.entries().size());
      }
      if (!latest.doubts().equals(contents.doubts())) {
        logDoubts(latest);
      }
      contents = latest;
    }
    return contents;
  }

  private void logDoubts(TokenFile file) {
    file.doubts().forEach(doubt -> LOG.warn("Check the token file {}, {}.", path, doubt));
  }
}
