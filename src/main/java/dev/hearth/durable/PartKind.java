package dev.hearth.durable;

/**
 * The kinds of session state, in the order in which they are restored: a kind may depend on those
 * above it. Entries of any other kind are ignored, such as the "cached" ones of older releases.
 */
public enum PartKind {
  CONF("conf"),
  MASKED_VALUE("masked-value"),
  UNTOLD_LOSS("untold-loss"),
  UPLOAD("upload"),
  ADDED_URL("added-url"),
  PACKAGE_LOCKS("package-locks"),
  NAMESPACE("namespace"),
  SQL_VARIABLE("sql-variable"),
  DATA_SOURCE("data-source"),
  FUNCTION("function"),
  VIEW("view"),
  STREAMS("streams");

  private final String storedName;

  PartKind(String storedName) {
    this.storedName = storedName;
  }

  /** Is written with each entry, so it must never change. */
  String storedName() {
    return storedName;
  }
}
