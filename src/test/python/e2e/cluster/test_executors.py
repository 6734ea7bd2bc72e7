"""Remote executors get Hearth from the server, and behave as local tasks do."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import eventually
from probes import PREFIX, seen
from pyspark import TaskContext
from pyspark.sql import functions as F

pytestmark = pytest.mark.extended


def on_both_executors(spark, folder):
    """The pid and the variable TEAM of two workers, which wait for each other."""
    folder.mkdir()

    @F.udf("pid long, team string")
    def meet(number):
        (folder / str(number)).touch()
        deadline = time.monotonic() + 60
        while len(os.listdir(folder)) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        return os.getpid(), os.environ.get("TEAM")

    return [row[0] for row in spark.range(0, 2, 1, 2).select(meet("id")).collect()]


def test_each_session_has_its_own_variables_on_each_executor(cluster, connect, tmp_path):
    ada, bob = connect("ada"), connect("bob")
    ada.conf.set(PREFIX + "TEAM", "rot 日本")
    workers = on_both_executors(ada, tmp_path / "ada")
    assert [worker.team for worker in workers] == ["rot 日本"] * 2
    assert {cluster.executor_of(worker.pid) for worker in workers} == set(cluster.executors())
    assert [worker.team for worker in on_both_executors(bob, tmp_path / "bob")] == [None] * 2
    ada.conf.set(PREFIX + "TEAM", "blau")
    assert [worker.team for worker in on_both_executors(ada, tmp_path / "again")] == ["blau"] * 2


def test_the_operator_and_the_cache_run_on_executors(spark, tmp_path):
    for part in range(2):
        numbers = range(part * 500, part * 500 + 500)
        table = pa.table({"id": numbers, "name": [f"n{number}" for number in numbers]})
        pq.write_table(table, tmp_path / f"{part}.parquet")
    frame = spark.read.parquet(str(tmp_path))
    expected = [(number + 1, f"n{number}") for number in range(1000)]
    for _ in ("from Parquet", "from the cache"):
        query = frame.select(F.udf(lambda number: number + 1, "long")("id"), "name")
        assert "ColumnarArrowEvalPython" in query._explain_string()
        assert sorted(map(tuple, query.collect())) == expected
        frame.cache()
    assert "InMemoryTableScan" in frame.select("id")._explain_string()
    frame.unpersist()


def test_the_admin_api_lists_remote_workers_and_a_close_ends_them(spark, admin, tmp_path):
    pids = {worker.pid for worker in on_both_executors(spark, tmp_path / "both")}

    def listed():
        return {
            worker["pid"]: executor["executorId"]
            for executor in admin("GET", "/workers").json()["executors"]
            for worker in executor["workers"]
            if worker.get("sessionId") == spark.session_id
        }

    assert eventually(lambda: set(listed()) == pids, 15)
    assert len(set(listed().values()) - {"driver"}) == 2
    assert admin("DELETE", f"/sessions/{spark.session_id}?user=ada").ok
    assert eventually(lambda: not any(map(psutil.pid_exists, pids)), 5)


def test_a_value_is_in_no_log_or_file_of_the_cluster(cluster, server, spark):
    secret = "s3cret-on-the-cluster"
    spark.conf.set(PREFIX + "PLAIN", secret)
    assert seen(spark, "PLAIN") == secret
    logs = cluster.logs()
    assert "Finished task" in logs
    assert secret not in logs + server.output()
    files = [file for file in cluster.folder.rglob("*") if file.is_file()]
    assert [file for file in files if secret.encode() in file.read_bytes()] == []


def test_the_operators_jar_package_plugin_and_extension_work_beside_hearths(spark):
    row = spark.sql(
        """SELECT answer(), reflect('example.Library', 'twice', string(id)),
        reflect('example.Plugin', 'executor') FROM range(7, 8)"""
    ).first()
    assert row[:2] == (42, "77")
    assert row[2].isdigit()


def test_a_killed_executors_task_is_retried_with_the_same_snapshot(cluster, spark, tmp_path):
    started = tmp_path / "pid"

    @F.udf("attempt int, team string")
    def hold(_):
        attempt = TaskContext.get().attemptNumber()
        if attempt == 0:
            started.write_text(str(os.getpid()))
            time.sleep(60)
        return attempt, os.environ["TEAM"]

    spark.conf.set(PREFIX + "TEAM", "before")
    with ThreadPoolExecutor() as threads:
        query = threads.submit(spark.range(0, 1, 1, 1).select(hold("id")).collect)
        pid = int(eventually(lambda: started.exists() and started.read_text()))
        spark.conf.set(PREFIX + "TEAM", "after")
        doomed = cluster.executor_of(pid)
        below = doomed.children(recursive=True)
        doomed.kill()
        assert tuple(query.result(60)[0][0]) == (1, "before")
    assert psutil.wait_procs(below, timeout=10)[1] == []
    # The executor that replaces it gets Hearth's jar too.
    assert [worker.team for worker in on_both_executors(spark, tmp_path / "both")] == ["after"] * 2
