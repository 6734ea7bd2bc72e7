package dev.hearth.memory.setup;

import dev.hearth.common.SessionOwned;
import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.Executor;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.GlobalTempViewManager;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.datasources.FileStatusCache;
import org.apache.spark.sql.internal.SharedState;
import org.jspecify.annotations.Nullable;

/** Says where the walk over a session's objects stops: at what all sessions share. */
final class SharedObjects {
  private static final List<Class<?>> TYPES =
      List.of(
          Class.class,
          ClassLoader.class,
          Thread.class,
          Reference.class,
          Executor.class,
          SparkContext.class,
          SparkEnv.class,
          SparkConf.class,
          SharedState.class,
          ExternalCatalog.class,
          GlobalTempViewManager.class,
          CacheManager.class,
          FileStatusCache.class,
          FileSystem.class,
          ExpressionInfo.class);

  private static final List<String> PACKAGES =
      List.of(
          "com.codahale.",
          "dev.hearth.",
          "io.netty.",
          "org.apache.logging.",
          "org.apache.spark.rpc.",
          "org.apache.spark.scheduler.",
          "org.apache.spark.status.",
          "org.apache.spark.storage.",
          "org.jboss.",
          "org.slf4j.",
          "org.sparkproject.connect.grpc.",
          "org.sparkproject.io.");

  private static final ClassValue<Boolean> IS_SHARED =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          if (SessionOwned.class.isAssignableFrom(type)) {
            return false;
          }
          // The name of a Scala object's class ends in a dollar sign.
          return type.getName().endsWith("$")
              || PACKAGES.stream().anyMatch(type.getName()::startsWith)
              || TYPES.stream().anyMatch(shared -> shared.isAssignableFrom(type));
        }
      };

  private SharedObjects() {}

  /**
   * Whether the object is shared or another session's. With a null session, every session counts as
   * another.
   */
  @SuppressWarnings("ReferenceEquality") // Holders are equal by their ids.
  static boolean isOutside(Object object, @Nullable SessionHolder session) {
    if (object instanceof SparkSession || object instanceof SessionHolder) {
      return session == null || (object != session && object != session.session());
    }
    return IS_SHARED.get(object.getClass())
        || (session == null
            && (object instanceof SessionCatalog || object instanceof CatalogPlugin));
  }
}
