package dev.hearth.files;

import java.nio.file.Path;
import org.apache.spark.sql.connect.service.SessionHolder;

/**
 * The event that a session has a new artifact, of any kind. Its client has not been answered yet.
 *
 * @param name such as {@code pyfiles/model.py} or {@code archives/env.zip#env}
 * @param file its content, which is there only until the observers return
 */
public record ArtifactStored(SessionHolder holder, String name, Path file) {}
