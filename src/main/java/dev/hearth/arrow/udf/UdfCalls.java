package dev.hearth.arrow.udf;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.spark.api.python.ChainedPythonFunctions;
import org.apache.spark.api.python.PythonFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** The functions that a worker runs, and the distinct expressions that are their arguments. */
final class UdfCalls {
  private final List<Tuple2<ChainedPythonFunctions, Object>> functions = new ArrayList<>();
  private final List<ArgumentMetadata[]> parameters = new ArrayList<>();
  private final List<Expression> arguments = new ArrayList<>();

  UdfCalls(Seq<PythonUDF> udfs) {
    CollectionConverters.asJava(udfs).forEach(this::add);
  }

  /** Each chain of nested UDFs, innermost first, with the id that the profiler reports it under. */
  Seq<Tuple2<ChainedPythonFunctions, Object>> functions() {
    return CollectionConverters.asScala(functions).toList();
  }

  /** For each chain, which of the arguments it takes, and under what name. */
  ArgumentMetadata[][] parameters() {
    return parameters.toArray(ArgumentMetadata[][]::new);
  }

  List<Expression> arguments() {
    return List.copyOf(arguments);
  }

  StructType argumentSchema() {
    StructType schema = new StructType();
    for (Expression argument : arguments) {
      schema = schema.add("_" + schema.size(), argument.dataType());
    }
    return schema;
  }

  private void add(PythonUDF outermost) {
    Deque<PythonFunction> chain = new ArrayDeque<>(List.of(outermost.func()));
    PythonUDF udf = outermost;
    while (udf.children().size() == 1 && udf.children().head() instanceof PythonUDF inner) {
      chain.addFirst(inner.func());
      udf = inner;
    }
    functions.add(
        new Tuple2<>(
            new ChainedPythonFunctions(CollectionConverters.asScala(chain).toList()),
            outermost.resultId().id()));
    parameters.add(
        CollectionConverters.asJava(udf.children()).stream()
            .map(this::parameter)
            .toArray(ArgumentMetadata[]::new));
  }

  private ArgumentMetadata parameter(Expression expression) {
    return expression instanceof NamedArgumentExpression named
        ? new ArgumentMetadata(offsetOf(named.value()), Option.apply(named.key()), false)
        : new ArgumentMetadata(offsetOf(expression), Option.empty(), false);
  }

  private int offsetOf(Expression argument) {
    for (int offset = 0; offset < arguments.size(); offset++) {
      if (arguments.get(offset).semanticEquals(argument)) {
        return offset;
      }
    }
    arguments.add(argument);
    return arguments.size() - 1;
  }
}
