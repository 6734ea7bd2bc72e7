"""Queries on a heap of 1.5 GiB, beside three users who must not notice. The soak has the rest."""

import contextlib
import time

import pytest
from harness import eventually
from pyspark.sql import functions as F
from worker_probes import in_background

from sharing import mistakes
from sharing.mistakes import PAGE, lacks_memory
from sharing.users import Bystanders, live_heap_mib, session_of

pytestmark = pytest.mark.extended


@pytest.fixture(scope="module")
def server(start_server):
    return start_server("--conf", mistakes.HEAP)


@pytest.fixture(scope="module")
def bystanders(server):
    with Bystanders(server) as working:
        yield working


@pytest.fixture
def spark(server, bystanders):
    bystanders.failures.clear()
    session = session_of(server, "ada")
    yield session
    assert session.range(3).count() == 3
    session.stop()
    assert not bystanders.failures


@contextlib.contextmanager
def hoarding(spark, folder):
    """A query that fills the heap once the file that this yields exists, and fails for it."""
    began, go = folder / "began", folder / "go"

    def hoarder(batches):
        began.touch()
        while not go.exists():
            time.sleep(0.01)
        yield from batches

    group = spark.range(0, 100_000, 1, 1).mapInArrow(hoarder, "id long")
    failing = in_background(group.selectExpr(f"size(collect_list({PAGE}))").collect)
    eventually(began.exists)
    yield go
    with lacks_memory():
        failing.result(30)


@pytest.fixture
def scan(server):
    """Another user's scan. It allocates much and keeps nothing, so if it begins last it is the
    first suspect."""
    other = session_of(server, "erin")
    yield other.range(0, 12_000, 1, 1).select(F.hash(F.expr(PAGE)).alias("n"), "id")
    other.stop()


def test_a_busy_query_that_is_stopped_by_mistake_runs_again(server, spark, scan, tmp_path):
    acquittals = server.output().count("INNOCENT")
    with hoarding(spark, tmp_path) as go:
        # Its last row wakes the hoarder, and waits for it, without any Python.
        mark = f"reflect('org.apache.hadoop.fs.FileUtil', 'symLink', '{tmp_path}', '{go}')"
        wait = "reflect('java.lang.Thread', 'sleep', 5000L)"
        last = F.expr(f"IF(id = 11999, concat({mark}, {wait}), '')")
        rows = scan.withColumn("last", last)
        passing = in_background(rows.select(F.count("*"), F.max("n"), F.max("last")).first)
        assert passing.result(60)[0] == 12_000
    assert server.output().count("INNOCENT") > acquittals


def test_a_task_that_has_called_a_function_never_runs_again(spark, scan, tmp_path):
    calls, done = tmp_path / "calls", tmp_path / "done"
    with hoarding(spark, tmp_path) as go:

        def scanner(batches):
            with calls.open("a") as file:
                file.write("call ")
            yield from batches
            go.touch()
            while not done.exists():
                time.sleep(0.01)

        scanning = in_background(scan.select("n").mapInArrow(scanner, "n int").count)
        eventually(go.exists)
    done.touch()

    if error := scanning.exception(30):
        assert error.getCondition() == "INSUFFICIENT_MEMORY"
        assert "side effects would happen twice" in str(error)
    assert calls.read_text() == "call "


def test_a_large_result_reaches_a_client_that_keeps_up(spark):
    rows = spark.range(0, 9000, 1, 90).selectExpr(PAGE).toArrow()
    assert rows.num_rows == 9000


def test_a_result_that_its_client_does_not_read_is_dropped(server, spark):
    stops = server.output().count("Stopping a query")
    reader = spark.range(0, 20_000, 1, 100).selectExpr(PAGE).toLocalIterator()
    next(reader)
    eventually(lambda: server.output().count("Stopping a query") > stops)
    with lacks_memory():
        list(reader)


def test_large_closures_do_not_stay_in_the_plan_cache(server, spark):
    """Each plan has its closure twice, so these would take 600 MiB."""
    mistakes.a_retrained_model(spark, 10)
    eventually(lambda: live_heap_mib(server) < 450, 20)
