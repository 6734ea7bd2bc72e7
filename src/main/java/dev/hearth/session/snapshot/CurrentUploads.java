package dev.hearth.session.snapshot;

/** Knows what each session has uploaded by now. */
public interface CurrentUploads {
  /**
   * Nothing for a session that has ended.
   *
   * @param owner the UUID that the server gave the session
   */
  UploadList of(String owner);
}
