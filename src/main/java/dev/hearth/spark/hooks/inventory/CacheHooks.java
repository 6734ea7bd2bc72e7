package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateMethod;

/** Hooks that separate the plan cache and the data cache by Python environment. */
public final class CacheHooks {
  public static final Hook PLAN_CACHE =
      new Hook(
          "org.apache.spark.sql.connect.service.SessionHolder",
          "LogicalPlan usePlanCache(Relation, boolean, Function1)",
          "a plan made under one environment is reused under another");

  public static final Hook CACHE_ADD =
      new Hook(
          "org.apache.spark.sql.execution.CacheManager",
          "void cacheQueryInternal(SparkSession, LogicalPlan, LogicalPlan, Option, StorageLevel)",
          "cached rows have no known owner");

  public static final Hook CACHE_REBUILD =
      new Hook(
          "org.apache.spark.sql.execution.CacheManager",
          "Option tryRebuildCacheEntry(SparkSession, CachedData)",
          "a refresh loses an entry's owner");

  public static final Hook CACHE_LOOKUP =
      new Hook(
          "org.apache.spark.sql.execution.CacheManager",
          "Option org$apache$spark$sql$execution$CacheManager$$lookupCachedDataInternal(LogicalPlan, Function1)",
          "rows that Python computed for one session reach another");

  public static final Hook CACHE_REMOVE =
      new Hook(
          "org.apache.spark.sql.execution.CacheManager",
          "void uncacheByCondition(SparkSession, Function1, boolean, boolean)",
          "one session's unpersist drops another's rows");

  public static final Hook CACHE_CLEAR =
      new Hook(
          "org.apache.spark.sql.execution.CacheManager",
          "void clearCache()",
          "one user's clearCache drops everybody's cached rows");

  public static final PrivateMethod UNCACHE =
      new PrivateMethod(
          CACHE_REMOVE.owner(),
          CACHE_REMOVE.signature(),
          "a closed session's cached rows stay, since the public calls match plans by their result");

  private CacheHooks() {}
}
