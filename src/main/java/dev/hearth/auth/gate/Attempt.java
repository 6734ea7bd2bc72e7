package dev.hearth.auth.gate;

import com.google.common.net.InetAddresses;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A call that is about to be authenticated.
 *
 * @param action the RPC's full name, or the HTTP method and path
 * @param peer the other end of the connection, if known
 * @param host the HTTP Host or authority, or null on a port that needs no check of it
 * @param headers looks a header up by its lower-case name
 */
public record Attempt(
    Port port,
    String action,
    @Nullable InetAddress peer,
    @Nullable String host,
    Function<String, @Nullable String> headers) {

  /** The ways into the server. */
  public enum Port {
    CONNECT,
    CALLBACK,
    ADMIN,
    SPARK_UI;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Reads an address as HTTP servers print it, with no DNS lookup. */
  static @Nullable InetAddress address(@Nullable String text) {
    String literal = text == null ? "" : text.replaceAll("[\\[\\]]|%.*", "");
    return InetAddresses.isInetAddress(literal) ? InetAddresses.forString(literal) : null;
  }

  /** The credential in the Authorization header, if it is of this scheme. */
  Optional<String> credential(String scheme) {
    String prefix = scheme + " ";
    return Optional.ofNullable(headers.apply("authorization"))
        .filter(header -> header.regionMatches(true, 0, prefix, 0, prefix.length()))
        .map(header -> header.substring(prefix.length()).strip())
        .filter(credential -> !credential.isEmpty());
  }

  Optional<String> bearerToken() {
    return credential("Bearer");
  }

  /** Where the call came from and arrived, for the audit log. */
  String route() {
    return port.label() + " port from " + (peer == null ? "unknown" : peer.getHostAddress());
  }
}
