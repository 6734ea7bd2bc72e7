package dev.hearth.session.snapshot;

import dev.hearth.common.SessionId;
import java.io.Serializable;
import java.util.Set;

/**
 * Announces that no query needs these folders of a session's uploads any more.
 *
 * @param owner the UUID that names the session's folders
 * @param folders {@link UploadList#version}s and {@link Uploaded#id}s
 */
public record UploadsSuperseded(SessionId session, String owner, Set<String> folders)
    implements Serializable {
  public UploadsSuperseded {
    folders = Set.copyOf(folders);
  }
}
