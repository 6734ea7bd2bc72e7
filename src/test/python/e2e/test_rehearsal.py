"""The server's own queries after a start, which nobody may notice."""

import subprocess
import sys

import pytest
import requests
from harness import ROOT, eventually
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

pytestmark = pytest.mark.extended

OVER = "The rehearsal is over"
LISTS = {"sessions": "sessions", "queries": "queries", "usage": "users"}


def stand_ins(server):
    return [one for one in server.descendants() if "hearth_rehearsal" in " ".join(one.cmdline())]


def test_each_of_its_queries_runs(server, tmp_path):
    script = ROOT / "src" / "main" / "python" / "hearth_rehearsal.py"
    command = [sys.executable, script, f"{server.connect_url}/;user_id=stand-in", tmp_path]
    ran = subprocess.run(command, input="\n" * 130, text=True, capture_output=True, timeout=100)
    assert ran.stdout == "." * 130, ran.stderr
    assert len(list(tmp_path.glob("*.parquet"))) == 2, "The large scans come last"


def test_it_shows_nowhere_and_leaves_nothing(start_server):
    server = start_server(env={"HEARTH_REHEARSAL_TIME": "8s"})

    def look():
        for route, field in LISTS.items():
            assert (
                requests.get(f"{server.admin_url}/api/v1/{route}", timeout=20).json()[field] == []
            )
        assert "hearth-" not in requests.get(f"{server.admin_url}/api/v1/workers", timeout=20).text
        metrics = requests.get(f"{server.admin_url}/q/metrics", timeout=20).text.splitlines()
        counts = [
            line
            for line in metrics
            if line.startswith(("hearth_sessions", "hearth_connect", "hearth_worker_start"))
        ]
        assert counts and all(float(line.split()[-1]) == 0 for line in counts), counts
        assert "ended early" not in server.output()
        return OVER in server.output()

    eventually(look, 60)
    eventually(lambda: not stand_ins(server))
    audit = server.data_dir / "audit.log"
    assert not audit.exists() or audit.read_text() == ""
    assert not (server.data_dir / "metastore" / "metastore_db").exists()


def test_a_user_works_beside_it_and_a_drain_does_not_wait_for_it(start_server):
    server = start_server(env={"HEARTH_REHEARSAL_TIME": "10m", "HEARTH_SHUTDOWN_GRACE": "10m"})
    (stand_in,) = eventually(lambda: stand_ins(server))
    spark = SparkSession.builder.remote(f"{server.connect_url}/;user_id=ada").create()
    sees = F.udf(lambda: __import__("os").environ.get("REHEARSAL", "nothing"))
    assert spark.range(1).select(sees()).first()[0] == "nothing"
    spark.stop()
    assert server.stop() == 0
    eventually(lambda: not stand_in.is_running() or stand_in.status() == "zombie")
    assert "ended early" not in server.output()
