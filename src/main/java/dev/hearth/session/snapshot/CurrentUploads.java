package dev.hearth.session.snapshot;

/** Looks up each session's current uploads. */
public interface CurrentUploads {
  /**
   * The session's uploads, or an empty list if it has ended.
   *
   * @param owner the UUID that the server gave the session
   */
  UploadList of(String owner);
}
