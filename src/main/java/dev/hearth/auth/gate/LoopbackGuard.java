package dev.hearth.auth.gate;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.hearth.auth.AccessDeniedException;
import java.util.Set;

/**
 * Protects a server without authentication from web pages. Any page in a local browser can send
 * requests to 127.0.0.1 (CSRF), and can read the answers by pointing its own host name there (DNS
 * rebinding).
 */
final class LoopbackGuard {
  private static final Set<String> OWN_SITE = Set.of("same-origin", "none");

  private LoopbackGuard() {}

  /** Refuses another machine, and a host name that is not a loopback name or the bound one. */
  static void requireLocal(Attempt attempt, String boundHost) {
    boolean localPeer = attempt.peer() != null && attempt.peer().isLoopbackAddress();
    if (!localPeer || (attempt.host() != null && !isLocalName(attempt.host(), boundHost))) {
      throw AccessDeniedException.foreignHost();
    }
  }

  /**
   * Refuses what a browser sends for a page of another origin. Other clients send neither header.
   */
  static void requireOwnPage(Attempt attempt) {
    String site = attempt.headers().apply("sec-fetch-site");
    String origin = attempt.headers().apply("origin");
    boolean own =
        site != null
            ? OWN_SITE.contains(site)
            : origin == null
                || origin.replaceFirst("^https?://", "").equalsIgnoreCase(attempt.host());
    if (!own) {
      throw AccessDeniedException.foreignPage();
    }
  }

  private static boolean isLocalName(String authority, String boundHost) {
    String name;
    try {
      name = HostAndPort.fromString(authority).getHost();
    } catch (IllegalArgumentException e) {
      return false;
    }
    return name.equalsIgnoreCase("localhost")
        || name.equalsIgnoreCase(boundHost)
        || (InetAddresses.isInetAddress(name) && InetAddresses.forString(name).isLoopbackAddress());
  }
}
