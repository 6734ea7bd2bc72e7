package dev.hearth.access;

import com.google.common.collect.MapMaker;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.spark.Forbidden;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.artifact.ArtifactManager;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.execution.streaming.runtime.StreamExecution;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Message;

/** A user who is confined. All of that user's confined sessions share it. */
public final class ConfinedUser {
  /** The Spark local property that is set while the user works with an admin's token. */
  public static final String AS_ADMIN = "hearth.asAdmin";

  /**
   * By each session's artifacts, which it shares with the clones that Spark makes of it. An entry
   * outlives its session, because so may a request.
   */
  private static final Map<ArtifactManager, ConfinedUser> BY_SESSION =
      new MapMaker().weakKeys().makeMap();

  private final String name;
  private final Path home;
  private final Rights rights;
  private final Locations locations;
  private final Confs confs;
  private final RequestCheck requests;
  private final Set<String> tableFolders = ConcurrentHashMap.newKeySet();

  ConfinedUser(
      String name,
      Path home,
      Rights rights,
      Locations locations,
      Confs confs,
      RequestCheck requests) {
    this.rights = rights;
    this.locations = locations;
    this.name = name;
    this.home = home;
    this.confs = confs;
    this.requests = requests;
  }

  /** Empty if the session is not confined. */
  public static Optional<ConfinedUser> of(SparkSession session) {
    ArtifactManager key = ((org.apache.spark.sql.classic.SparkSession) session).artifactManager();
    return Optional.ofNullable(BY_SESSION.get(key));
  }

  void confine(SessionHolder session) {
    BY_SESSION.put(session.artifactManager(), this);
  }

  public String name() {
    return name;
  }

  public Path home() {
    return home;
  }

  /** The user with the groups of this moment, and the role of this thread's request. */
  public Actor actor() {
    String admin = SparkContext$.MODULE$.getActive().get().getLocalProperty(AS_ADMIN);
    return rights.actor(name, name.equals(admin));
  }

  /** The home, and the locations on which the user has READ FILES or WRITE FILES now. */
  public List<String> folders(Privilege privilege) {
    return Stream.concat(Stream.of(home.toString()), locations.grantedTo(name, privilege).stream())
        .toList();
  }

  /** The path to use for one that the user has given. Refuses it unless the user may read there. */
  public String pathToRead(String text) {
    return HomePaths.inside(this, Privilege.READ_FILES, text);
  }

  public String pathToWrite(String text) {
    return HomePaths.inside(this, Privilege.WRITE_FILES, text);
  }

  /** For a place that is both written and read, such as a checkpoint or a table's folder. */
  public String path(String text) {
    var unused = pathToRead(text);
    return pathToWrite(text);
  }

  /** The value to write into a conf. Refuses what the user may not set. */
  public String conf(String key, String value) {
    return confs.value(this, key, value);
  }

  /** Whether the user could have set this conf, or with null have unset it. */
  public boolean maySet(String key, @Nullable String value) {
    try {
      return confs.mayWrite(key) && (value == null || conf(key, value).equals(value));
    } catch (Exception refused) {
      return false;
    }
  }

  /** A part of a Connect request as it is to run. Refuses what the user may not ask for. */
  public <M extends Message> M message(M message) {
    return requests.checked(this, message);
  }

  /** Spark stops a stream whose id a new one has, and a checkpoint can be given any id. */
  public static void checkRestart(SparkSession session, UUID stream) {
    StreamExecution running = session.sharedState().activeStreamingQueries().get(stream);
    if (running != null
        && of(session).isPresent()
        && !of(session).equals(of(running.sparkSession()))) {
      throw Forbidden.raise("replace a stream that is another user's, or not confined", "");
    }
  }

  /** Lets the JVM read and write a folder of a table that this user has named. */
  public void open(String folder) {
    if (folderOf(folder).isEmpty()) {
      tableFolders.add(folder);
    }
  }

  /** The home or the opened folder that holds a place, in the spelling of {@link FileGuard}. */
  public Optional<String> folderOf(String place) {
    if (FileGuard.contains(home.toString(), place)) {
      return Optional.of(home.toString());
    }
    for (int end = place.length(); end > 0; end = place.lastIndexOf('/', end - 1)) {
      if (tableFolders.contains(place.substring(0, end))) {
        return Optional.of(place.substring(0, end));
      }
    }
    return Optional.empty();
  }
}
