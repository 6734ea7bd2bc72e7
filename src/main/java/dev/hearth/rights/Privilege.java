package dev.hearth.rights;

/** What a grant allows. The names are a stored format. */
public enum Privilege {
  SELECT("read"),
  MODIFY("write to"),
  CREATE("create anything in"),
  EXECUTE("call"),
  READ_FILES("read"),
  WRITE_FILES("write to"),
  READ("use");

  private final String verb;

  Privilege(String verb) {
    this.verb = verb;
  }

  /** As SQL spells it. */
  public String label() {
    return name().replace('_', ' ');
  }

  String verb() {
    return verb;
  }
}
