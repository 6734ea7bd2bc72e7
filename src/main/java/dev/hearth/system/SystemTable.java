package dev.hearth.system;

import org.apache.spark.sql.connector.catalog.SupportsRead;

/** A bean that provides one table of {@code hearth.system}. */
public interface SystemTable {
  /** The last part of its name, in lower case. */
  String name();

  /**
   * A new table for one query. It must find out who reads it when its scan is built, on the
   * request's thread, because a plan can run again after the reader's rights have changed.
   */
  SupportsRead open();
}
