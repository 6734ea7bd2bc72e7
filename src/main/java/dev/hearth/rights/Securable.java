package dev.hearth.rights;

import static dev.hearth.rights.Privilege.CREATE;
import static dev.hearth.rights.Privilege.EXECUTE;
import static dev.hearth.rights.Privilege.MODIFY;
import static dev.hearth.rights.Privilege.READ;
import static dev.hearth.rights.Privilege.READ_FILES;
import static dev.hearth.rights.Privilege.SELECT;
import static dev.hearth.rights.Privilege.WRITE_FILES;

import dev.hearth.common.SafeText;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Something on which rights are held. A view counts as a table. A part that its kind lacks is
 * empty.
 *
 * @param name for a location, a real local path or a URL, without a slash at its end
 */
public record Securable(Kind kind, String catalog, String database, String name)
    implements Comparable<Securable>, Serializable {
  public static final String SESSION_CATALOG = "spark_catalog";

  /** Begins the name of a table that is about to replace another. No user can give that name. */
  public static final String DRAFT = "hearth__draft_";

  /** A database comes right before all that it holds, and the locations before all else. */
  private static final Comparator<Securable> ORDER =
      Comparator.comparing(Securable::catalog)
          .thenComparing(Securable::database)
          .thenComparing(Securable::kind)
          .thenComparing(Securable::name);

  /** The names are a stored format. */
  public enum Kind {
    DATABASE,
    TABLE,
    FUNCTION,
    LOCATION,
    SECRET;

    /** What can be granted on it. */
    public List<Privilege> privileges() {
      return switch (this) {
        case DATABASE -> List.of(SELECT, MODIFY, CREATE, EXECUTE);
        case TABLE -> List.of(SELECT, MODIFY);
        case FUNCTION -> List.of(EXECUTE);
        case LOCATION -> List.of(READ_FILES, WRITE_FILES);
        case SECRET -> List.of(READ);
      };
    }
  }

  /** Another catalog may hold two names that differ only in letter case. */
  public Securable {
    if (catalog.equalsIgnoreCase(SESSION_CATALOG)) {
      catalog = SESSION_CATALOG;
      database = database.toLowerCase(Locale.ROOT);
      name = name.toLowerCase(Locale.ROOT);
    }
  }

  public static Securable ofDatabase(String database) {
    return new Securable(Kind.DATABASE, SESSION_CATALOG, database, "");
  }

  public static Securable ofTable(String database, String name) {
    return new Securable(Kind.TABLE, SESSION_CATALOG, database, name);
  }

  public static Securable ofFunction(String database, String name) {
    return new Securable(Kind.FUNCTION, SESSION_CATALOG, database, name);
  }

  public static Securable ofLocation(String place) {
    return new Securable(Kind.LOCATION, "", "", place);
  }

  public static Securable ofSecret(String name) {
    return new Securable(Kind.SECRET, "", "", name);
  }

  /**
   * A draft has no rights of its own. Its writer has been checked for the table that it replaces.
   */
  public boolean isDraft() {
    return kind == Kind.TABLE && isInSessionCatalog() && name.startsWith(DRAFT);
  }

  public boolean isInSessionCatalog() {
    return catalog.equals(SESSION_CATALOG);
  }

  /** The database of a table or a function. */
  public Optional<Securable> parent() {
    return kind == Kind.TABLE || kind == Kind.FUNCTION
        ? Optional.of(new Securable(Kind.DATABASE, catalog, database, ""))
        : Optional.empty();
  }

  /** Whether this is the other, or the database that holds it. */
  public boolean holds(Securable other) {
    return equals(other) || other.parent().filter(this::equals).isPresent();
  }

  /** Such as hr.salaries. */
  public String fullName() {
    return Stream.of(isInSessionCatalog() ? "" : catalog, database, name)
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining("."));
  }

  /** As it follows ON in a grant. */
  String inSql() {
    String shown = SafeText.cut(fullName(), 400);
    return kind + " " + (kind == Kind.LOCATION ? "'" + shown + "'" : shown);
  }

  @Override
  public int compareTo(Securable other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return "the %s %s"
        .formatted(kind.name().toLowerCase(Locale.ROOT), SafeText.cut(fullName(), 400));
  }
}
