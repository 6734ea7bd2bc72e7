"""Spark's JDBC driver connects as docs/using/tools.md says."""

import os
import re
import subprocess
from pathlib import Path

import pyspark
import pytest
from harness import ROOT

PROGRAM = """
import java.sql.*;

class Client {
  public static void main(String[] arguments) throws SQLException {
    %s
    rows.next();
    System.out.println(rows.getLong(1));
    connection.close();
  }
}
"""


@pytest.mark.extended
def test_the_documented_connection_runs_a_query(server, tmp_path):
    (connect,) = re.findall(r"```java\n(.*?)```", (ROOT / "docs/using/tools.md").read_text(), re.S)
    if token := os.environ.get("SPARK_CONNECT_AUTHENTICATE_TOKEN"):
        connect = connect.replace("user_id=ada", f"user_id=ada;token={token}")
    source = tmp_path / "Client.java"
    source.write_text(PROGRAM % connect.replace("sc://localhost:15002", server.connect_url))
    jars = Path(pyspark.__file__).parent / "jars"
    classpath = f"{jars}/connect-repl/*{os.pathsep}{jars}/*"
    command = ["java", "--add-opens=java.base/java.nio=ALL-UNNAMED", "-cp", classpath, source]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert ran.stdout.split() == ["10"], ran.stderr
