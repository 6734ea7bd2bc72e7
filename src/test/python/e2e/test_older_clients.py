"""The older PySpark clients that docs/using/migrating.md names, each in a process of its own.

The first run installs them under ~/.cache/hearth/clients.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

pytestmark = [pytest.mark.extended, pytest.mark.timeout(600)]

# pyspark-client, which comes without Spark's jars, exists from 4.0 on. PySpark 3.5 needs NumPy 1,
# and so a PyArrow that still accepts it.
CLIENTS = {
    "3.5": ["pyspark[connect]==3.5.7", "numpy==1.26.4", "pyarrow==17.0.0"],
    "4.0": ["pyspark-client==4.0.1"],
    "4.1": ["pyspark-client==4.1.1"],
}

PROGRAM = """
import json, os, sys
import pyspark
from pyspark.sql import SparkSession, functions as F

url, table = sys.argv[1:]
spark = SparkSession.builder.remote(url).getOrCreate()
seen = {"version": pyspark.__version__}


def rows(frame):
    return sorted(map(list, frame.collect()))


seen["query"] = rows(spark.range(5).groupBy(F.col("id") % 2).count())

plain = F.udf(lambda _: os.environ["GREETING"], "string")
vectorized = F.pandas_udf(lambda ids: ids.map(lambda _: os.environ["GREETING"]), "string")
spark.conf.set("spark.pythonWorkerEnv.GREETING", "hello")
seen["plain"] = rows(spark.range(1).select(plain("id")))
seen["pandas"] = rows(spark.range(1).select(vectorized("id")))

try:
    spark.conf.set("spark.pythonWorkerEnv.1BAD", "hunter2")
except Exception as error:
    seen["refusal"] = str(error)
    seen["condition"] = error.getErrorClass()

spark.createDataFrame([(1, "a"), (2, "b")], "id long, name string").write.saveAsTable(table)
seen["table"] = rows(spark.table(table))
spark.sql(f"DROP TABLE {table}")
spark.stop()
print(json.dumps(seen))
"""


def install(version):
    """The interpreter of an environment that holds this client. uv does nothing if it is there."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "hearth/clients" / f"pyspark-{version}"
    uv, python = Path(sys.executable).with_name("uv"), folder / "bin/python"
    if not python.exists():
        subprocess.run([uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
    # The client's main dependencies have the server's versions, unless CLIENTS pins them.
    own = {pin.partition("==")[0] for pin in CLIENTS[version]}
    names = tuple({"pandas", "pyarrow", "grpcio", "protobuf"} - own)
    pins = (ROOT / "requirements.txt").read_text().splitlines()
    wanted = [*CLIENTS[version], *(pin for pin in pins if pin.startswith(names))]
    subprocess.run([uv, "pip", "install", "--quiet", "--python", python, *wanted], check=True)
    return python


@pytest.fixture(scope="module", params=CLIENTS)
def seen(request, server):
    """What the program saw with one client."""
    version = request.param
    url, table = f"{server.connect_url}/;user_id=ada", "from_" + version.replace(".", "_")
    command = [install(version), "-I", "-c", PROGRAM, url, table]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    assert seen["version"].startswith(version)
    return seen


def test_a_query(seen):
    assert seen["query"] == [[0, 3], [1, 2]]


def test_a_plain_and_a_pandas_udf_see_a_variable(seen):
    assert seen["plain"] == seen["pandas"] == [["hello"]]


def test_a_refused_variable_names_its_condition_and_not_its_value(seen):
    condition = "INVALID_SPARK_CONFIG.INVALID_PYTHON_WORKER_ENV_VAR_NAME"
    assert f"[{condition}]" in seen["refusal"]
    assert "SQLSTATE: 42616" in seen["refusal"]
    assert "hunter2" not in seen["refusal"]
    # PySpark 3.5 reads no condition from a Connect error, so it has only the message.
    if not seen["version"].startswith("3.5"):
        assert seen["condition"] == condition


def test_a_table_is_saved_and_read(seen):
    assert seen["table"] == [[1, "a"], [2, "b"]]
