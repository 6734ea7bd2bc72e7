package dev.hearth.commit;

import org.jspecify.annotations.Nullable;

/**
 * Edits to the catalog that touch no file. Each is one transaction, and does nothing if it has been
 * made already. Only Hearth's own catalog has them.
 */
public interface CatalogEdits {
  void forgetTable(String database, String table);

  void forgetDatabase(String database);

  /**
   * Gives a table another name, and forgets the table that had it.
   *
   * @param folder where its files now are, or null if they have not moved
   */
  void relabelTable(String database, String from, String to, @Nullable String folder);
}
