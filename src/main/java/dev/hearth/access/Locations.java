package dev.hearth.access;

import com.google.common.base.Suppliers;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.common.ErrorCondition;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.inject.Singleton;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Which folders can be granted, and which a user has. None opens the server's own files. */
@Singleton
public final class Locations {
  /** A glob would match other folders, and workers get their folders as lines. */
  private static final Pattern UNFIT =
      Pattern.compile("[*?{}\\[\\]\\\\\\p{Cntrl}]|://[^/]*:[^/]*@");

  private final Rights rights;
  private final Homes homes;
  private final Supplier<List<String>> closed;

  Locations(Rights rights, Homes homes, Prerequisites prerequisites) {
    this.rights = rights;
    this.homes = homes;
    this.closed =
        Suppliers.memoize(
            () -> prerequisites.serversPlaces().stream().map(Locations::real).toList());
  }

  /** Real local paths and URLs. One that the server has come to use since its grant is left out. */
  List<String> grantedTo(String user, Privilege privilege) {
    return rights.locations(rights.actor(user, false), privilege).stream()
        .filter(place -> overlapOf(place).isEmpty())
        .toList();
  }

  /** The location that a user means. A relative path leads into that user's home. */
  public Securable named(String user, String text) {
    if (text.isBlank() || UNFIT.matcher(text).find()) {
      throw invalid("A location is a folder's path or URL, without wildcards or a password.");
    }
    boolean relative = !text.startsWith("/") && !text.contains(":/");
    return Securable.ofLocation(real(relative ? homes.of(user) + "/" + text : text));
  }

  /** An admin manages every location, and a user those in their own home. */
  public boolean isManagedBy(Actor actor, Securable location) {
    return actor.admin()
        || FileGuard.contains(homes.of(actor.self().name()).toString(), location.name());
  }

  public void requireGrantable(Securable location) {
    Optional<String> overlap = overlapOf(location.name());
    if (overlap.isPresent()) {
      throw Forbidden.lacking(
          "even an admin",
          "grant " + location,
          "It overlaps the warehouse or the server's own files. Grant tables, or another folder.");
    }
  }

  /** Whether it lies in the warehouse, or among the server's other files. */
  boolean isServers(String place) {
    return overlapOf(place).isPresent();
  }

  /** Homes lie in the data folder by default, and each can be granted. */
  private Optional<String> overlapOf(String place) {
    String root = homes.root().toString();
    boolean inHome = FileGuard.contains(root, place) && !place.equals(root);
    return closed.get().stream()
        .filter(own -> holds(place, own) || (holds(own, place) && !(inHome && holds(own, root))))
        .findAny();
  }

  /** Several schemes can name one bucket. */
  private static boolean holds(String folder, String place) {
    return FileGuard.contains(
        folder.replaceFirst("^\\w+:", "").replaceFirst("/$", ""), place.replaceFirst("^\\w+:", ""));
  }

  /** With a local path's links followed. */
  static String real(String text) {
    URI uri = new org.apache.hadoop.fs.Path(text).toUri();
    String storage = HomePaths.storageOf(uri);
    try {
      return storage.isEmpty()
          ? new File(uri.getPath()).getCanonicalPath()
          : (storage + uri.getPath()).replaceFirst("/+$", "");
    } catch (IOException e) {
      throw invalid(Forbidden.quote(text) + " is no valid path.");
    }
  }

  private static RuntimeException invalid(String text) {
    return SparkErrors.rethrow(SparkErrors.of(ErrorCondition.INVALID_GRANT, text));
  }
}
