package dev.hearth.connect.cache;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Fired before the data cache adds an entry with this key. An observer refuses by throwing. */
public record FrameCaching(LogicalPlan key) {}
