package dev.hearth.connect.cache;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * Fired before the data cache takes an entry with this key. An observer refuses by throwing.
 *
 * @param table the name that it is cached under, or null for a DataFrame
 */
public record FrameCaching(LogicalPlan key, @Nullable String table, StorageLevel level) {}
