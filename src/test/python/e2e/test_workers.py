"""Workers are reused while nothing changes, never shared, and gone when their session is."""

import os
import socket
import sys
import time
import zipfile

import psutil
import pytest
from harness import eventually
from probes import PREFIX, seen
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.datasource import DataSource
from worker_probes import alive, all_end, in_background, in_worker, start_stuck_work, worker_pid

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")


def uses_counted():
    """A function that counts its calls in the worker, as one that loads a model once would."""

    def count():
        sys.uses = getattr(sys, "uses", 0) + 1
        return sys.uses

    return count


@linux_only
def test_a_worker_starts_with_the_libraries_imported(spark):
    loaded = F.udf(
        lambda _: "pandas" in sys.modules and "pyarrow" in sys.modules, "boolean", useArrow=False
    )
    assert spark.range(1).select(loaded("id")).first()[0]


def test_a_worker_serves_one_session_and_one_environment(connect):
    first, second = connect(), connect()
    assert [in_worker(first, uses_counted()) for _ in range(2)] == [1, 2]
    assert in_worker(second, uses_counted()) == 1
    first.conf.set(PREFIX + "STAGE", "two")
    assert in_worker(first, uses_counted()) == 1
    first.conf.unset(PREFIX + "STAGE")
    assert in_worker(first, uses_counted()) == 3


@pytest.mark.parametrize("use_arrow", [False, True])
def test_a_query_that_stops_reading_early_keeps_its_worker(spark, use_arrow):
    describe = F.udf(lambda n: f"{os.getpid()} {n}", "string", useArrow=use_arrow)
    answers = [spark.range(n, n + 50, 1, 1).select(describe("id")).first()[0] for n in range(6)]
    pids, numbers = zip(*map(str.split, answers), strict=True)
    assert numbers == tuple("012345")
    # One slow moment of the machine may cost a worker.
    assert len(set(pids)) <= 2


def test_a_limit_ends_a_worker_that_would_never_finish(spark):
    def endless(_):
        import pyarrow as pa

        while True:
            yield pa.record_batch({"pid": [os.getpid()] * 1000})

    pid = spark.range(0, 1, 1, 1).mapInArrow(endless, "pid long").first().pid
    assert all_end([pid])


@linux_only
def test_a_worker_holds_nothing_of_another_session(connect):
    marker = os.urandom(16).hex()
    holder = connect(options={PREFIX + "KEY": marker})

    def holds_marker(pid):
        with open(f"/proc/{pid}/maps") as maps, open(f"/proc/{pid}/mem", "rb", 0) as memory:
            for span, rights, *_ in map(str.split, maps):
                start, end = (int(address, 16) for address in span.split("-"))
                if rights.startswith("rw") and end - start < 1 << 28:
                    memory.seek(start)
                    if marker.encode() in memory.read(end - start):
                        return True
        return False

    holder_pid = worker_pid(holder)
    other_pid, fork_server = in_worker(connect(), lambda: [os.getpid(), os.getppid()])
    assert [holds_marker(pid) for pid in (holder_pid, other_pid, fork_server)] == [
        True,
        False,
        False,
    ]


def test_closed_sessions_leave_no_process(connect):
    plain, slow = (connect(options={PREFIX + name: "MST7"}) for name in ("PLAIN", "TZ"))
    theirs = [worker_pid(plain), worker_pid(slow)]
    if sys.platform == "linux":
        theirs.append(in_worker(slow, lambda: os.getppid()))
    assert all(map(alive, theirs))
    plain.stop()
    slow.stop()
    assert all_end(theirs)


@pytest.mark.parametrize("ending", ["interruptAll", "stop"])
def test_stuck_work_and_its_children_end_within_five_seconds(connect, tmp_path, ending):
    spark, bystander = connect(), connect()
    bystander_pid = worker_pid(bystander)
    query, pids = start_stuck_work(spark, tmp_path)
    ended = in_background(getattr(spark, ending))
    assert all_end(pids, 5)
    assert ended.exception(20) is None
    assert query.exception(20) is not None
    assert worker_pid(bystander) == bystander_pid


def test_an_interrupt_ends_a_planning_worker(spark, tmp_path):
    announcement = tmp_path / "pid"

    @F.udtf
    class Stuck:
        @staticmethod
        def analyze():
            announcement.write_text(str(os.getpid()))
            time.sleep(100)

        def eval(self):
            yield ()

    query = in_background(lambda: Stuck().collect())
    pid = int(eventually(lambda: announcement.exists() and announcement.read_text(), 30))
    spark.interruptAll()
    assert all_end([pid], 5)
    assert query.exception(20) is not None


def test_a_clear_stops_only_the_idle_workers_that_hold_the_value(spark, admin):
    without = worker_pid(spark)
    spark.conf.set(PREFIX + "LEAKED", "key")
    holder = worker_pid(spark)
    path = f"/sessions/{spark.session_id}/environment/LEAKED"
    assert admin("DELETE", path, params={"user": "ada"}).status_code == 204
    assert all_end([holder])
    assert alive(without)


def test_a_query_that_starts_python_after_a_clear_leaves_no_idle_worker(spark, admin, tmp_path):
    # The first stage runs no Python, and waits until it is told to go on.
    gate = tmp_path / "gate.sh"
    gate.write_text(f"cd '{tmp_path}'; touch waiting; until [ -e go ]; do sleep 0.05; done; cat")
    spark.conf.set(PREFIX + "LEAKED", "key")
    held = spark.sql(f"SELECT TRANSFORM(id) USING 'sh {gate}' AS (s) FROM range(0, 1, 1, 1)")
    probe = F.udf(lambda _: f"{os.getpid()} {os.environ.get('LEAKED')}")
    query = in_background(held.repartition(2).select(probe("s")).collect)
    try:
        assert eventually((tmp_path / "waiting").exists, 30)
        path = f"/sessions/{spark.session_id}/environment/LEAKED"
        assert admin("DELETE", path, params={"user": "ada"}).status_code == 204
    finally:
        (tmp_path / "go").touch()
    pid, value = query.result(30)[0][0].split()
    assert value == "key"
    assert all_end([int(pid)])


def test_a_short_query_finishes_while_another_users_thousand_tasks_are_queued(connect, tmp_path):
    def slow(n):
        (tmp_path / str(n)).touch()
        time.sleep(0.5)

    # Spark's own fair pools would favour the name that sorts first.
    greedy, modest = connect(user="aaron"), connect(user="zoe")
    queued = in_background(greedy.range(0, 1000, 1, 1000).select(F.udf(slow)("id")).collect)
    try:
        assert eventually(lambda: any(tmp_path.iterdir()), 30)
        assert in_background(in_worker, modest, lambda: "done").result(30) == "done"
        assert len(list(tmp_path.iterdir())) < 500
    finally:
        greedy.interruptAll()
    assert queued.exception(20) is not None


def test_a_client_of_another_python_is_told_both_versions_and_the_remedy(spark, monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 99, 0), raising=True)
    call = F.udf(lambda _: "never", "string", useArrow=False)("id")
    monkeypatch.undo()
    with pytest.raises(PySparkException) as caught:
        spark.range(1).select(call).collect()
    workers = f"the server {sys.version_info.major}.{sys.version_info.minor}"
    for part in ("Python 3.99", workers, "Use a client with"):
        assert part in str(caught.value)


def archive(path, members):
    with zipfile.ZipFile(path, "w") as out:
        for name, text in members.items():
            out.writestr(name, text)
    return str(path)


def test_artifacts_reach_their_own_session_only(connect, tmp_path):
    spark = connect()
    worker_pid(spark)
    (tmp_path / "note.txt").write_text("a file")
    (tmp_path / "single.py").write_text("VALUE = 'a module'")
    spark.addArtifacts(str(tmp_path / "note.txt"), file=True)
    spark.addArtifacts(str(tmp_path / "single.py"), pyfile=True)
    spark.addArtifacts(
        archive(tmp_path / "lib.zip", {"zipped/__init__.py": "VALUE = 'a zip'"}), pyfile=True
    )
    spark.addArtifacts(
        archive(tmp_path / "data.zip", {"in.txt": "an archive"}) + "#data", archive=True
    )

    def read_all():
        from pathlib import Path

        import single
        import zipped
        from pyspark.core.files import SparkFiles

        note = Path(SparkFiles.get("note.txt")).read_text()
        return [note, single.VALUE, zipped.VALUE, Path("data/in.txt").read_text()]

    assert in_worker(spark, read_all) == ["a file", "a module", "a zip", "an archive"]
    with pytest.raises(PySparkException, match="No module named 'single'"):
        in_worker(connect(), read_all)


def test_an_artifact_can_replace_a_preloaded_library(spark, tmp_path):
    spark.addArtifacts(
        archive(tmp_path / "own.zip", {"pytz/__init__.py": "OWN = True"}), pyfile=True
    )
    is_own = F.udf(lambda _: hasattr(__import__("pytz"), "OWN"), "boolean", useArrow=False)
    assert spark.range(1).select(is_own("id")).first()[0]


def test_a_session_can_choose_its_interpreter(spark, tmp_path):
    wrapper = tmp_path / "python"
    wrapper.write_text(f'#!/bin/sh\nWRAPPED=yes exec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    assert seen(spark, "WRAPPED") is None
    spark.conf.set("spark.sql.execution.pyspark.python", str(wrapper))
    assert seen(spark, "WRAPPED") == "yes"


def test_the_profiler_reports_the_function(spark, capsys):
    spark.conf.set("spark.sql.pyspark.udf.profiler", "perf")

    def profiled_function(n):
        return n

    spark.range(10).select(F.udf(profiled_function, "long")("id")).collect()
    spark.profile.show(type="perf")
    assert "profiled_function" in capsys.readouterr().out


@pytest.mark.parametrize("kind", ["udf", pytest.param("dataSource", marks=pytest.mark.extended)])
def test_the_memory_profiler_says_what_to_install(spark, tmp_path, kind):
    class Empty(DataSource):
        def schema(self):
            return "id long"

    (tmp_path / "memory_profiler.py").write_text("raise ImportError")
    spark.addArtifacts(str(tmp_path / "memory_profiler.py"), pyfile=True)
    spark.conf.set(f"spark.sql.pyspark.{kind}.profiler", "memory")
    with pytest.raises(PySparkException, match="add memory-profiler to spark.hearth"):
        worker_pid(spark)
        spark.dataSource.register(Empty)
        spark.read.format("Empty").load().collect()


def test_worker_logging_collects_records_and_prints(spark):
    spark.conf.set("spark.sql.pyspark.worker.logging.enabled", "true")

    def speak():
        import logging

        logging.getLogger("spoken").warning("a record")
        print("a print")

    def logged():
        rows = spark.tvf.python_worker_logs().collect()
        return {(row.logger, row.msg) for row in rows}

    in_worker(spark, speak)
    assert eventually(logged, 20) == {("spoken", "a record"), ("stdout", "a print")}


def test_the_fault_handler_shows_where_a_worker_crashed(spark):
    spark.conf.set("spark.sql.execution.pyspark.udf.faulthandler.enabled", "true")

    def read_null():
        import ctypes
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)

    with pytest.raises(PySparkException, match="(?s)Segmentation fault.*read_null"):
        in_worker(spark, read_null)


@pytest.fixture
def silent_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_stream_leaves_no_process_or_thread(server, spark, tmp_path, silent_port):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "one.txt").write_text("line")
    out = tmp_path / "pid"
    # The worker's call to the server must not go through this proxy, which nothing serves.
    spark.conf.set(PREFIX + "https_proxy", f"http://127.0.0.1:{silent_port}")

    def note(frame, _):
        out.write_text(f"{os.getpid()} {frame.count()}")

    writer = spark.readStream.text(str(tmp_path / "in")).writeStream.foreachBatch(note)
    assert writer.trigger(availableNow=True).start().awaitTermination(60)
    pid, rows = map(int, out.read_text().split())
    assert rows == 1
    assert all_end([pid])
    if sys.platform == "linux":
        threads = [thread.id for thread in psutil.Process(server.pid).threads()]
        assert not any(name_of(server.pid, thread).startswith("Idle Worker") for thread in threads)


def name_of(pid, thread):
    try:
        with open(f"/proc/{pid}/task/{thread}/comm") as name:
            return name.read()
    except OSError:
        return ""
