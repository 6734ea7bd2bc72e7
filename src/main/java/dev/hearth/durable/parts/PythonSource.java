package dev.hearth.durable.parts;

import dev.hearth.common.SessionOwned;
import dev.hearth.spark.hooks.inventory.StateHooks;
import java.util.Map;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.connect.proto.PythonDataSource;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.execution.datasources.v2.python.UserDefinedPythonDataSource;
import org.sparkproject.connect.protobuf.ByteString;
import scala.collection.immutable.ArraySeq;

/** A registered Python data source, as its client sent it. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record PythonSource(String name, byte[] pickled, String pythonVersion)
    implements SessionOwned {
  public static PythonSource of(String name, UserDefinedPythonDataSource source) {
    PythonFunction function = source.dataSourceCls();
    return new PythonSource(name, bytesOf(function), function.pythonVer());
  }

  /**
   * The session's live map of data sources. Spark's public way to register one would start Python,
   * to check for a name clash.
   */
  public static Map<String, UserDefinedPythonDataSource> allIn(SparkSession spark) {
    return StateHooks.DATA_SOURCES.of(spark.sessionState().dataSourceManager());
  }

  public static byte[] bytesOf(PythonFunction function) {
    return function.command() instanceof ArraySeq.ofByte wrapped
        ? wrapped.unsafeArray()
        : (byte[]) function.command().toArray(scala.reflect.ClassTag.Byte());
  }

  public void install(SparkConnectPlanner planner) {
    PythonDataSource message =
        PythonDataSource.newBuilder()
            .setCommand(ByteString.copyFrom(pickled))
            .setPythonVer(pythonVersion)
            .build();
    PythonFunction function = StateHooks.READ_DATA_SOURCE.call(planner, message);
    allIn(planner.session()).put(name, new UserDefinedPythonDataSource(function));
  }
}
