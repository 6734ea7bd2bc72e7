package dev.hearth.transfer;

import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Homes;
import dev.hearth.audit.AuditLog;
import dev.hearth.commit.DurableFiles;
import dev.hearth.common.ErrorCondition;
import dev.hearth.common.InvalidFieldException;
import dev.hearth.common.SafeText;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.artifact.ArtifactManager;
import org.apache.spark.sql.connect.service.SessionHolder;

/**
 * Stores what {@code spark.copyFromLocalToFs} sends. Such a file travels as an artifact, but is no
 * part of its session. Spark's own copy needs a conf for a local place, and writes over the old
 * file.
 */
@Singleton
public final class ClientCopies {
  private static final String PREFIX = ArtifactManager.forwardToFSPrefix();

  private final Homes homes;
  private final IncomingFiles incoming;
  private final AuditLog audit;

  ClientCopies(Homes homes, IncomingFiles incoming, AuditLog audit) {
    this.homes = homes;
    this.incoming = incoming;
    this.audit = audit;
  }

  /** The client puts the destination right after the prefix. */
  public static boolean isCopy(String artifact) {
    return artifact.startsWith(PREFIX);
  }

  public void checkSize(long bytes) {
    try {
      incoming.checkSize(bytes);
    } catch (FileTooLargeException e) {
      throw SparkErrors.rethrow(
          SparkErrors.of(ErrorCondition.QUOTA_EXCEEDED, e.getMessage(), Map.of()));
    }
  }

  public void store(SessionHolder holder, String artifact, Path staged) {
    String destination = artifact.substring(PREFIX.length());
    try {
      Optional<Path> local = localTarget(holder, destination);
      if (local.isPresent()) {
        incoming.place(staged, local.get());
      } else {
        holder.artifactManager().uploadArtifactToFs(Path.of(artifact), staged);
      }
      String target = local.map(Path::toString).orElse(destination);
      audit.record(holder.userId(), "CopyFromLocalToFs", target, "stored");
    } catch (IOException | InvalidFieldException e) {
      String cause = e instanceof IOException ? e.toString() : "the " + e.getMessage();
      throw new IllegalArgumentException(
          SafeText.escape("Nothing was copied to '%s': %s.".formatted(destination, cause)), e);
    }
  }

  /** Empty if the path is one of a default file system that is not local. */
  private Optional<Path> localTarget(SessionHolder holder, String destination) {
    if (destination.isEmpty() || destination.endsWith("/")) {
      throw FileNames.invalid("must end in the name of the file");
    }
    Path target = homes.of(holder.userId()).resolve(FileNames.parse(destination)).normalize();
    Optional<ConfinedUser> confined = ConfinedUser.of(holder.session());
    if (confined.isPresent()) {
      // The request's check has passed, but a grant may have been revoked since.
      String allowed = confined.get().pathToWrite(target.toString());
      return Optional.of(DurableFiles.file(new org.apache.hadoop.fs.Path(allowed)).toPath());
    }
    var hadoop = holder.session().sparkContext().hadoopConfiguration();
    boolean local =
        target.startsWith(homes.root())
            || "file".equals(FileSystem.getDefaultUri(hadoop).getScheme());
    return local ? Optional.of(target) : Optional.empty();
  }
}
