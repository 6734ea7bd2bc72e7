"""The Connect server that the pyspark package ships, with Hive's catalog and nothing of Hearth."""

import contextlib
import os
import socket
import subprocess
from pathlib import Path

import pyspark
from harness import QUICK_JVM, eventually, free_ports


@contextlib.contextmanager
def stock_server(folder, confs, env):
    """Gives its URL. Its warehouse lies where that of a Hearth in the same folder would."""
    (port,) = free_ports(1)
    home, log = Path(pyspark.__file__).parent, folder / "server.log"
    settings = {
        **confs,
        "spark.sql.catalogImplementation": "hive",
        "spark.sql.warehouse.dir": folder / "data/warehouse",
        # Spark's cache of relations can serve old rows, which are no answer to copy.
        "spark.sql.filesourceTableRelationCacheSize": 0,
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.local.dir": folder / "scratch",
        "spark.ui.enabled": "false",
        "spark.log.level": "WARN",
    }
    command = [
        home / "bin/spark-submit",
        "--class=org.apache.spark.sql.connect.service.SparkConnectServer",
        f"--driver-java-options={QUICK_JVM} -Dderby.system.durability=test",
        *(f"--conf={key}={value}" for key, value in settings.items()),
        "spark-internal",
    ]

    def listens():
        assert process.poll() is None, f"Stock Spark did not start:\n{log.read_text()}"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **env, "SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        eventually(listens, 110)
        yield f"sc://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait(30)
