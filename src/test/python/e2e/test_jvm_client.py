"""Spark's own JVM client, in a JVM of its own, gets a refusal whole."""

import os
import subprocess
from pathlib import Path

import pyspark
from harness import ROOT

PROGRAM = """
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.connect.SparkSession;

class Client {
  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().remote(arguments[0]).create();
    spark.conf().set("spark.pythonWorkerEnv.GOOD", "yes");
    try {
      spark.conf().set("spark.pythonWorkerEnv.1BAD", "no");
    } catch (Exception e) {
      SparkThrowable refusal = (SparkThrowable) e;
      System.out.println(refusal.getCondition());
      System.out.println(refusal.getSqlState());
      System.out.println(refusal.getMessageParameters().get("name"));
    }
    System.out.println(spark.conf().get("spark.pythonWorkerEnv.GOOD"));
    spark.close();
  }
}
"""


def test_a_refusal_keeps_its_condition_state_and_parameters(server, tmp_path):
    jars = Path(pyspark.__file__).parent / "jars"
    server_side = ("spark-connect_", "spark-sql_", "spark-core_")
    classpath = [
        *(jars / "connect-repl").glob("*.jar"),
        *(jar for jar in jars.glob("*.jar") if not jar.name.startswith(server_side)),
    ]
    (tmp_path / "Client.java").write_text(PROGRAM)
    options = [f"@{ROOT}/bin/jvm.options", "-cp", os.pathsep.join(map(str, classpath))]
    command = ["java", *options, tmp_path / "Client.java", server.connect_url]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert ran.stdout.split() == [
        "INVALID_SPARK_CONFIG.INVALID_PYTHON_WORKER_ENV_VAR_NAME",
        "42616",
        "1BAD",
        "yes",
    ], ran.stderr
