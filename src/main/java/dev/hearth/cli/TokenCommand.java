package dev.hearth.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import dev.hearth.auth.AccessMode;
import dev.hearth.auth.AuthConfig;
import dev.hearth.auth.Caller;
import dev.hearth.auth.Permission;
import dev.hearth.auth.tls.PemFiles;
import dev.hearth.auth.tls.TlsConfig;
import dev.hearth.auth.tokens.TokenEntry;
import dev.hearth.auth.tokens.TokenFile;
import dev.hearth.auth.tokens.Tokens;
import dev.hearth.common.SafeText;
import dev.hearth.common.StartFailure;
import dev.hearth.engine.ServerConfig;
import dev.hearth.engine.SettingNames;
import io.quarkus.runtime.configuration.DurationConverter;
import io.smallrye.config.ConfigValidationException;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URLEncoder;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;

/** {@code bin/hearth token}: makes a token and stores its hash. It needs no running server. */
final class TokenCommand {
  private static final String USAGE =
      "bin/hearth token USER ROLE[,ROLE] [--expires 30d] [--bare] [--conf KEY=VALUE]..."
          + " [--properties-file FILE]";
  private static final Set<String> REACHED_AS_LOCALHOST =
      Set.of("127.0.0.1", "0.0.0.0", "::1", "::", "[::1]", "[::]");
  private static final List<Class<?>> MAPPINGS =
      List.of(ServerConfig.class, AuthConfig.class, TlsConfig.class);

  private final PrintStream out;
  private final PrintStream err;

  TokenCommand(PrintStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  /** Runs the command, and returns its exit status. */
  int run(List<String> arguments) {
    try {
      TokenRequest request = Arguments.parse(new TokenRequest(), arguments);
      if (request.help) {
        out.printf(
            "Usage: %s%n%nMakes a token, adds its hash to the token file, and prints the URL that"
                + " uses it.%n  ROLE       user, trusted, gateway, viewer or admin%n"
                + "  --expires  its lifetime, such as 90m, 12h or 30d; by default it has no end%n"
                + "  --bare     print only the token%n",
            USAGE);
      } else {
        issue(request);
      }
      return 0;
    } catch (IllegalArgumentException e) {
      String cause = StringUtils.uncapitalize(e.getMessage());
      err.println(SafeText.escape("hearth: No token was made: " + cause + ". Usage: " + USAGE));
      return 2;
    } catch (ConfigValidationException | StartFailure e) {
      err.println(FailureLine.of(e));
      return 1;
    }
  }

  private void issue(TokenRequest request) {
    String token = Tokens.generate();
    TokenEntry entry = request.entry(Tokens.hash(token), Instant.now());
    SmallRyeConfig settings = settings(request.server, err);
    ServerConfig server = settings.getConfigMapping(ServerConfig.class);
    TlsConfig tls = settings.getConfigMapping(TlsConfig.class);
    String answer = request.bare ? token : url(server, tls, entry.user(), token);
    Path file = tokenFile(settings);
    try {
      TokenFile.append(file, entry);
    } catch (IOException e) {
      throw new StartFailure(
          "No token was made, because %s cannot be added to: %s. Mend it, or set %s."
              .formatted(
                  file,
                  e instanceof FileSystemException ? e : e.getMessage(),
                  "hearth.auth.tokens-file"),
          e);
    }

    out.println(answer);
    err.printf(
        "The token's hash is now in %s. The token %s, and cannot be shown again.%n",
        file, entry.expiry() == null ? "does not expire" : "expires at " + entry.expiry());
    if (!new Caller(entry.user(), entry.roles()).may(Permission.CONNECT)) {
      err.println("It is for the console and the admin API: send \"Authorization: Bearer TOKEN\".");
    } else if (tls.certificate().isEmpty() && !AccessMode.isLoopback(server.host())) {
      err.println("From another machine, PySpark sends a token only over TLS (hearth.tls.*).");
    }
  }

  /** Uses "localhost" for a local address: without TLS, PySpark sends a token to no other host. */
  private static String url(ServerConfig server, TlsConfig tls, String user, String token) {
    if (server.connectPort() < 1 || server.connectPort() > 65535) {
      throw new StartFailure("hearth.connect-port must be from 1 to 65535. Correct it.");
    }
    String host =
        certifiedName(tls)
            .orElse(REACHED_AS_LOCALHOST.contains(server.host()) ? "localhost" : server.host());
    return "sc://%s/;%suser_id=%s;token=%s"
        .formatted(
            HostAndPort.fromParts(host, server.connectPort()),
            tls.certificate().isPresent() ? "use_ssl=true;" : "",
            URLEncoder.encode(user, UTF_8).replace("+", "%20"),
            token);
  }

  private static Optional<String> certifiedName(TlsConfig tls) {
    // Empty if the files cannot be read: whoever makes tokens may have no access to the TLS key.
    return tls.certificate()
        .flatMap(file -> tls.key().flatMap(key -> PemFiles.hostName(file, key)));
  }

  static Path tokenFile(SmallRyeConfig settings) {
    return TokenFile.locate(
        settings.getConfigMapping(AuthConfig.class).tokensFile(),
        settings.getConfigMapping(ServerConfig.class).dataDir());
  }

  /** The settings as a start with these flags would read them. */
  static SmallRyeConfig settings(LaunchOptions flags, PrintStream err) {
    Consumer<String> warnings = warning -> err.println("hearth: " + SafeText.escape(warning));
    SmallRyeConfigBuilder builder =
        new SmallRyeConfigBuilder()
            .addDefaultSources()
            .addDefaultInterceptors()
            .withSources(new WorkingFolderSettings(warnings))
            .withSources(
                new PropertiesConfigSource(flags.settings(warnings), "flags", Integer.MAX_VALUE))
            .withConverter(Duration.class, 100, new DurationConverter())
            .withValidateUnknown(false);
    MAPPINGS.forEach(builder::withMapping);
    SmallRyeConfig settings = builder.build();
    SettingNames.ofOnly(settings, MAPPINGS).refuseUnknown();
    return settings;
  }
}
