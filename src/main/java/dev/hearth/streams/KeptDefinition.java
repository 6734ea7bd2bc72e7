package dev.hearth.streams;

/**
 * What is stored of a kept stream, besides its session and its request. A record that lacks it is
 * left over from a start that never succeeded.
 *
 * @param trustedBy the holder of the token that started a trusted one. Empty if the token was from
 *     OIDC
 * @param startedBy the id of the client's session
 * @param checkpoint the qualified path. Empty until the first run is about to start
 * @param queryId Spark's id, which the checkpoint holds. Empty until the first run has started
 */
record KeptDefinition(
    String name,
    Trust trust,
    String trustedBy,
    String startedBy,
    String checkpoint,
    String queryId) {
  static final String ENTRY = "definition";

  /** How the client's session was confined. These names are stored. */
  enum Trust {
    CONFINED,
    TRUSTED,
    /** Nobody was confined. Once users are, the stream is too, from its next run. */
    OPEN_SERVER
  }

  KeptDefinition withCheckpoint(String path) {
    return new KeptDefinition(name, trust, trustedBy, startedBy, path, queryId);
  }

  KeptDefinition withQueryId(String id) {
    return new KeptDefinition(name, trust, trustedBy, startedBy, checkpoint, id);
  }
}
