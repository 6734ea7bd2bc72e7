package dev.hearth.durable.parts;

import dev.hearth.access.ConfinedUser;
import dev.hearth.common.SessionOwned;
import dev.hearth.durable.RestartErrors;
import dev.hearth.durable.parts.FunctionSlot.Registration;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.PrivateMethod;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.StateHooks;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.connect.proto.CommonInlineUserDefinedFunction;
import org.apache.spark.connect.proto.CommonInlineUserDefinedTableFunction;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogFunction;
import org.apache.spark.sql.catalyst.catalog.SQLFunction;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SessionState;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The stored form of a temporary function. One of the last three fields is set, or none if the
 * function's origin is unknown.
 *
 * @param message the protobuf message with which a client registered it
 * @param sql Spark's own JSON for a SQL function, as it would put it into a metastore
 * @param className the class named by CREATE TEMPORARY FUNCTION ... AS
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record FunctionDefinition(
    String name,
    boolean table,
    byte @Nullable [] message,
    @Nullable String sql,
    @Nullable String className)
    implements SessionOwned {

  public static FunctionDefinition of(FunctionSlot slot, Registration registration) {
    if (registration.builder() instanceof FunctionSlot.Defined defined) {
      return defined.definition;
    }
    ExpressionInfo info = registration.info();
    return new FunctionDefinition(
        info.getName(),
        slot.table(),
        null,
        "sql_udf".equals(info.getSource()) ? info.getUsage() : null,
        "hive".equals(info.getSource()) ? info.getClassName() : null);
  }

  /**
   * Registers the function. If that fails, registers a placeholder that throws the reason when
   * called.
   */
  public void install(SparkConnectPlanner planner) {
    FunctionSlot slot = new FunctionSlot(name, table);
    try {
      register(planner);
    } catch (Exception | LinkageError e) {
      String remedy = "Register it again. The cause: " + e.getMessage();
      slot.replace(
          planner.session(),
          new Registration(
              new ExpressionInfo(FunctionDefinition.class.getName(), name),
              arguments -> {
                throw SparkErrors.rethrow(RestartErrors.lost("the function " + name, remedy));
              }));
    }
    slot.define(planner.session(), this);
  }

  private void register(SparkConnectPlanner planner) throws IOException {
    SparkSession spark = planner.session();
    Optional<ConfinedUser> confined = ConfinedUser.of(spark);
    if (message != null && table) {
      CommonInlineUserDefinedTableFunction function =
          CommonInlineUserDefinedTableFunction.parseFrom(message);
      spark.udtf().registerPython(name, StateHooks.READ_TABLE_FUNCTION.call(planner, function));
    } else if (message != null) {
      CommonInlineUserDefinedFunction function = CommonInlineUserDefinedFunction.parseFrom(message);
      confined.ifPresent(user -> user.message(function));
      PrivateMethod register =
          switch (function.getFunctionCase()) {
            case JAVA_UDF -> StateHooks.REGISTER_JAVA;
            case SCALAR_SCALA_UDF -> StateHooks.REGISTER_SCALA;
            default -> StateHooks.REGISTER_PYTHON;
          };
      register.call(planner, function);
    } else if (sql != null) {
      registerSql(spark.sessionState());
    } else if (className != null) {
      if (confined.isPresent()) {
        throw Forbidden.raise("use a function that is a class", "");
      }
      CatalogFunction function =
          new CatalogFunction(
              new FunctionIdentifier(name),
              className,
              scala.collection.immutable.List.from(Option.empty()));
      spark.sessionState().catalog().registerFunction(function, true, Option.empty());
    } else {
      throw new IllegalStateException("A library registered it, inside the server.");
    }
  }

  private void registerSql(SessionState state) {
    ExpressionInfo info =
        new ExpressionInfo("", null, name, sql, "", "", "", "", "", "", "sql_udf");
    // Parse under default confs: the session's could turn a stored TIMESTAMP into TIMESTAMP_NTZ.
    SQLFunction function =
        SQLConf.withExistingConf(
            new SQLConf(), () -> SQLFunction.fromExpressionInfo(info, state.sqlParser()));
    if (table) {
      state.catalog().registerSQLTableFunction(function, true);
    } else {
      state.catalog().registerSQLScalarFunction(function, true);
    }
  }
}
