package dev.hearth.spark.hooks.inventory;

import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.PrivateField;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The changes to Spark that belong to no feature. */
public final class CoreHooks {
  public static final Hook COMPILE =
      new Hook(
          "org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator$",
          "Tuple2 doCompile(CodeAndComment)",
          "each session's first UDF waits for classes that every session before it has compiled");

  public static final Hook CLEAN_CLOSURE =
      new Hook(
          "org.apache.spark.util.ClosureCleaner$",
          "Option clean(Object, boolean, Map)",
          "every job parses the same class files again");

  public static final Hook RESULT_CHUNK =
      new Hook(
          "org.apache.spark.util.io.ChunkedByteBuffer$",
          "int estimateBufferChunkSize(long)",
          "each task clears a mebibyte for its result, which G1 places outside the young generation");

  public static final Hook BIND_ADDRESS =
      new Hook(
          "org.apache.spark.ui.JettyUtils$",
          "ServerInfo startJettyServer(String, int, SSLOptions, SparkConf, String, int)",
          "the UI binds every interface. SPARK_LOCAL_IP would also change the address that the driver gives its executors");

  public static final Hook SEND_SETTINGS =
      new Hook(
          "org.apache.hadoop.conf.Configuration",
          "void write(DataOutput)",
          "every scan and write gzips a file's name for each of Hadoop's thousand settings");

  public static final PrivateField<@Nullable Map<String, String[]>> SETTINGS_ORIGINS =
      new PrivateField<>(
          "org.apache.hadoop.conf.Configuration",
          "Map updatingResource",
          "the files' names cannot be left out of the settings that go to tasks");

  private CoreHooks() {}
}
