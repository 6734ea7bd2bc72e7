package dev.hearth.durable.parts;

import dev.hearth.common.SessionOwned;
import dev.hearth.spark.hooks.inventory.StateHooks;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.TempVariableManager;
import org.apache.spark.sql.catalyst.catalog.VariableDefinition;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A SQL variable with its value.
 *
 * @param type the JSON of a struct with one field
 * @param row the value as a row in Spark's binary layout. That holds every type exactly, and stays
 *     the same across releases because streams' checkpoints hold it too
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record SqlVariable(String name, String defaultSql, String type, byte[] row)
    implements SessionOwned {
  public static SqlVariable of(String name, VariableDefinition variable) {
    Literal value = variable.currentValue();
    String type = new StructType().add("value", value.dataType()).json();
    return new SqlVariable(name, variable.defaultValueSQL(), type, bytesOf(value));
  }

  /** A copy of the session's variables. */
  public static Map<String, VariableDefinition> allIn(SparkSession spark) {
    synchronized (manager(spark)) {
      return Map.copyOf(live(spark));
    }
  }

  public static byte[] bytesOf(Literal value) {
    Seq<Expression> column = CollectionConverters.asScala(List.<Expression>of(value)).toList();
    return InterpretedUnsafeProjection.createProjection(column)
        .apply(InternalRow.empty())
        .getBytes();
  }

  static void replace(SparkSession spark, String name, @Nullable VariableDefinition variable) {
    synchronized (manager(spark)) {
      Catalogs.replace(live(spark), name, variable);
    }
  }

  public void install(SparkSession spark) {
    DataType dataType = ((StructType) DataType.fromJson(type)).fields()[0].dataType();
    UnsafeRow values = new UnsafeRow(1);
    values.pointTo(row, row.length);
    Literal value = new Literal(values.get(0, dataType), dataType);
    Identifier identifier = manager(spark).qualify(name).identifier();
    replace(spark, name, new VariableDefinition(identifier, defaultSql, value));
  }

  private static TempVariableManager manager(SparkSession spark) {
    return spark.sessionState().catalogManager().tempVariableManager();
  }

  private static Map<String, VariableDefinition> live(SparkSession spark) {
    return CollectionConverters.asJava(StateHooks.VARIABLES.of(manager(spark)));
  }
}
