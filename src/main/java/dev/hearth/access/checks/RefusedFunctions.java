package dev.hearth.access.checks;

import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Formats;
import dev.hearth.session.SessionOpened;
import dev.hearth.spark.Forbidden;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.classic.SparkSession;

/**
 * Replaces, in a confined session, the built-in functions that load a class or read a file by name.
 * A rule would be too late, since they do that while they are being resolved.
 */
@Singleton
final class RefusedFunctions {
  private final Formats formats;

  RefusedFunctions(Formats formats) {
    this.formats = formats;
  }

  void replace(@Observes @Priority(1) SessionOpened event) {
    SparkSession spark = event.session().holder().session();
    if (ConfinedUser.of(spark).isEmpty()) {
      return;
    }
    FunctionRegistry registry = spark.sessionState().functionRegistry();
    for (String name : List.of("reflect", "try_reflect", "java_method")) {
      refuse(registry, name, "Write the function in Python.");
    }
    if (!formats.isExtra("protobuf")) {
      for (String name : List.of("from_protobuf", "to_protobuf")) {
        refuse(
            registry, name, "The operator can add protobuf to hearth.confinement.extra-formats.");
      }
    }
  }

  private static void refuse(FunctionRegistry registry, String name, String instead) {
    FunctionIdentifier function = FunctionRegistry$.MODULE$.builtinFunctionIdentifier(name);
    ExpressionInfo description = registry.lookupFunction(function).get();
    // Spark would log a warning for a function that is replaced.
    registry.dropFunction(function);
    registry.registerFunction(
        function,
        description,
        arguments -> {
          throw Forbidden.raise("call " + name, instead);
        });
  }
}
