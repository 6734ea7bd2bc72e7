package dev.hearth.python.packages;

import dev.hearth.secrecy.UrlCredentials;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One package that a session asks for.
 *
 * @param name normalized, and the start of every line that is written for uv, so none is an option
 * @param extras such as {@code [excel]}, or empty
 * @param versions such as {@code >=1,<2}, or empty
 * @param marker without its semicolon, or empty
 * @param wheel the name of the uploaded file that holds the package
 * @param hashes such as {@code sha256:0f...}
 */
public record Requirement(
    String name,
    String extras,
    String versions,
    String marker,
    @Nullable String url,
    @Nullable String wheel,
    List<String> hashes) {
  public Requirement {
    hashes = List.copyOf(hashes);
  }

  /** As a line without hashes and URL credentials, for the admin API. */
  public String shown() {
    String source = url == null ? versions : " @ " + UrlCredentials.hiddenIn(url);
    return (wheel == null ? name + extras + source : wheel)
        + (marker.isEmpty() ? "" : " ; " + marker);
  }
}
