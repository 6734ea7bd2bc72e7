package dev.hearth.auth;

import dev.hearth.common.StartFailure;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;

/** Whether callers need a token. */
public enum AccessMode {
  /** Nothing is configured: the server's own machine may do everything. */
  OPEN,
  /** Every caller needs a token. */
  REQUIRED,
  /** The operator has turned authentication off, for any address. */
  DISABLED;

  /** Chooses the mode. The start fails if the server would be open to the network by accident. */
  public static AccessMode choose(String host, boolean configured, boolean disabled) {
    if (configured && disabled) {
      throw new StartFailure(
          "hearth.auth.disabled is true, but a token file or an OIDC provider is named too."
              + " Remove one or the other.");
    }
    if (configured) {
      return REQUIRED;
    }
    if (disabled) {
      return DISABLED;
    }
    if (!isLoopback(host)) {
      throw new StartFailure(
          "HEARTH_HOST is "
              + host
              + ", which is not loopback, and no authentication is configured. Make a token with"
              + " \"bin/hearth token USER ROLE\", set hearth.auth.oidc.url, or let anybody run code"
              + " here with hearth.auth.disabled=true.");
    }
    return OPEN;
  }

  public static boolean isLoopback(String host) {
    try {
      return Arrays.stream(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
    } catch (UnknownHostException e) {
      return false;
    }
  }
}
