package dev.hearth.tables.read;

import dev.hearth.commit.Commits;
import dev.hearth.commit.LockNames;
import dev.hearth.commit.TableErrors;
import dev.hearth.commit.Versions;
import dev.hearth.session.RequestScope;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.Strings;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkThrowable;
import org.jspecify.annotations.Nullable;

/** Says why a file has vanished under a running query. Spark would advise a REFRESH TABLE. */
@Singleton
public final class ReplacedFiles implements RequestScope {
  private final Versions versions;

  ReplacedFiles(Commits commits) {
    this.versions = commits.versions();
  }

  @Override
  public @Nullable Object around(Request request, Supplier<@Nullable Object> work) {
    long began = versions.tick();
    try {
      return work.get();
    } catch (Exception e) {
      for (Throwable cause : ExceptionUtils.getThrowableList(e)) {
        if (cause instanceof SparkThrowable error
            && Strings.CS.startsWith(error.getCondition(), "FAILED_READ_FILE")) {
          Map<String, String> parameters = error.getMessageParameters();
          Path file = parse(parameters.get("path"));
          if (file != null && versions.lastRemoval(LockNames.of(file)) > began) {
            throw TableErrors.changed(
                file.getParent(),
                "its files were replaced or removed while this query read them. Run it again.");
          }
        }
      }
      throw e;
    }
  }

  private static @Nullable Path parse(@Nullable String uri) {
    try {
      return uri == null ? null : new Path(URI.create(uri));
    } catch (IllegalArgumentException notEncoded) {
      return new Path(uri);
    }
  }
}
