package dev.hearth.arrow.udf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.python.PythonEvalType;
import org.apache.spark.api.python.SimplePythonFunction;
import org.apache.spark.sql.execution.python.UserDefinedPythonFunction;
import org.apache.spark.sql.types.DataTypes;

/** Plain Arrow UDFs that return a long, pickled by the workers' own Python. */
final class PythonUdfs {
  private static final String PYTHON = System.getenv("HEARTH_PYTHON");
  private static final String SCRIPT =
      """
      import base64, sys, time
      from pyspark import cloudpickle
      from pyspark.sql.types import LongType

      functions = {
          "plus_one": lambda x: x + 1,
          "parse": lambda text: int(text[1:]),
          "fails": lambda x: 1 // (x - 30000),
          "sleeps": lambda x: time.sleep(600) if x == 30000 else x,
      }
      print("version", "%d.%d" % sys.version_info[:2])
      for name, function in functions.items():
          print(name, base64.b64encode(cloudpickle.dumps((function, LongType()))).decode())
      """;

  private final Map<String, String> printed = new HashMap<>();

  PythonUdfs() throws IOException, InterruptedException {
    Process python =
        new ProcessBuilder(PYTHON, "-c", SCRIPT)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    new String(python.getInputStream().readAllBytes(), UTF_8)
        .lines()
        .map(line -> line.split(" ", 2))
        .forEach(words -> printed.put(words[0], words[1]));
    assertThat(python.waitFor()).isZero();
  }

  UserDefinedPythonFunction get(String name) {
    SimplePythonFunction function =
        new SimplePythonFunction(
            Base64.getDecoder().decode(printed.get(name)),
            new HashMap<>(),
            List.of(),
            PYTHON,
            printed.get("version"),
            List.of(),
            null);
    return new UserDefinedPythonFunction(
        name, function, DataTypes.LongType, PythonEvalType.SQL_ARROW_BATCHED_UDF(), true);
  }
}
