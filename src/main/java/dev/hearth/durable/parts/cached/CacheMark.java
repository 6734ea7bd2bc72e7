package dev.hearth.durable.parts.cached;

import org.apache.spark.connect.proto.Relation;
import org.apache.spark.storage.StorageLevel;

/**
 * That a table or a DataFrame is cached. A client sends a DataFrame's whole plan with each use, so
 * the mark only has to recognize it.
 *
 * @param name a table's, or what {@link #nameOf} gives
 */
record CacheMark(String name, boolean table, int flags, int replication) {
  static CacheMark of(String name, boolean table, StorageLevel level) {
    return new CacheMark(name, table, level.toInt(), level.replication());
  }

  static String nameOf(Relation frame) {
    return frame.getCommon().getPlanId() + "-" + frame.getSerializedSize();
  }

  static String key(String name, boolean table) {
    return (table ? "table/" : "frame/") + name;
  }

  String key() {
    return key(name, table);
  }

  StorageLevel level() {
    return StorageLevel.apply(flags, replication);
  }
}
