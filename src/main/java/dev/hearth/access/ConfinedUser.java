package dev.hearth.access;

import com.google.common.collect.MapMaker;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.access.guards.Reached;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.artifact.ArtifactManager;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Message;

/** A user who is confined. All of that user's confined sessions share it. */
public final class ConfinedUser {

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
  private final OpenedFolders opened = new OpenedFolders();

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
    String admin = SparkContext$.MODULE$.getActive().get().getLocalProperty(FileGuard.AS_ADMIN);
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

  public OpenedFolders opened() {
    return opened;
  }

  /** Refuses a table, a view or a function on which whoever reads now has no right at all. */
  void requireSome(Securable securable) {
    Lending lending = Lending.of(this);
    for (Actor reader : lending.readers()) {
      if (!securable.isDraft() && !rights.sees(reader, securable) && !Lending.isCacheUpkeep()) {
        rights.requireSome(reader, securable);
      }
    }
    if (Lending.isActive()) {
      lending.caller().opened.lend(securable);
    }
  }

  /** For a table or a location. */
  public void requireRead(Securable source) {
    boolean allowed =
        source.kind() == Securable.Kind.LOCATION
            ? reach(actor().admin(), source.name()).filter(Reached::reads).isPresent()
            : rights.may(actor(), Privilege.SELECT, source);
    if (!allowed) {
      throw Rights.refusal(actor(), source.kind().privileges().get(0), source);
    }
  }

  /** For a location, or a table that may not exist yet. */
  public void requireWrite(Securable target) {
    if (target.kind() == Securable.Kind.LOCATION) {
      if (!FileGuard.isScratch(target.name())
          && reach(actor().admin(), target.name()).filter(Reached::writes).isEmpty()) {
        throw Rights.refusal(actor(), Privilege.WRITE_FILES, target);
      }
    } else if (!mayWrite(actor(), target)) {
      throw Securables.exists(target)
          ? Rights.refusal(actor(), Privilege.MODIFY, target)
          : Rights.refusal(actor(), Privilege.CREATE, target.parent().orElseThrow());
    }
  }

  /**
   * What the user may do at a place, as {@link FileGuard} spells it. Empty if it lies neither in
   * the home, nor in a granted location, nor in the folder of a table that the user has looked up.
   */
  public Optional<Reached> reach(boolean asAdmin, String place) {
    Actor actor = rights.actor(name, asAdmin);
    Optional<Reached> ofTable =
        opened
            .around(place)
            .map(
                found ->
                    new Reached(
                        found.folder(),
                        found.by().stream()
                            .anyMatch(
                                table ->
                                    rights.may(actor, Privilege.SELECT, table)
                                        || isBeingMade(actor, table)),
                        found.by().stream().anyMatch(table -> mayWrite(actor, table))));
    // Only the server writes to the warehouse. Anywhere else, somebody may have left a link.
    if (ofTable.isPresent() && locations.isServers(place)) {
      return ofTable;
    }
    String real = Locations.real(place);
    Optional<Reached> sound =
        ofTable.filter(table -> FileGuard.contains(Locations.real(table.folder()), real));
    Optional<String> toRead = holding(folders(Privilege.READ_FILES), real);
    Optional<String> toWrite = holding(folders(Privilege.WRITE_FILES), real);
    boolean reads = toRead.isPresent() || sound.filter(Reached::reads).isPresent();
    boolean writes = toWrite.isPresent() || sound.filter(Reached::writes).isPresent();
    // The innermost, since an executor takes the answer for all that lies in that folder.
    return Stream.of(sound.map(Reached::folder), toRead, toWrite)
        .flatMap(Optional::stream)
        .max(Comparator.comparing(String::length))
        .map(folder -> new Reached(folder, reads, writes));
  }

  private boolean mayWrite(Actor actor, Securable table) {
    return rights.may(actor, Privilege.MODIFY, table) || isBeingMade(actor, table);
  }

  /** A new table's files are written before the catalog has it. */
  private boolean isBeingMade(Actor actor, Securable table) {
    return table.isDraft()
        || table
            .parent()
            .filter(db -> rights.may(actor, Privilege.CREATE, db) && !Securables.exists(table))
            .isPresent();
  }

  private static Optional<String> holding(List<String> folders, String place) {
    return folders.stream().filter(folder -> FileGuard.contains(folder, place)).findAny();
  }
}
