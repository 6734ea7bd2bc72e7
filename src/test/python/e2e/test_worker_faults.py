"""Each fault ends within a time limit, and costs only the work that met it."""

import os
import signal
import sys
import time

import psutil
import pytest
from harness import eventually
from probes import PREFIX, seen
from pyspark.errors import PySparkException
from worker_probes import (
    alive,
    all_end,
    announced_pids,
    in_background,
    in_worker,
    start_stuck_work,
    worker_pid,
)

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")


DATA_SOURCE = """
import os
from pyspark.sql.datasource import DataSource

class DefaultSource(DataSource):
    @classmethod
    def name(cls):
        return os.environ.get("SOURCE_NAME", __name__)

    def schema(self):
        return os.environ["COLUMN"] + " string"
"""


@pytest.fixture(scope="module")
def server(start_server, tmp_path_factory):
    installed = tmp_path_factory.mktemp("installed")
    (installed / "pyspark_installed.py").write_text(DATA_SOURCE)
    return start_server(
        *("--master", "local[3]"),
        *("--conf", "hearth.workers.max-memory=400M"),
        *("--conf", "spark.executorEnv.FROM_CONF=cönf"),
        env={
            "PYTHONPATH": installed,
            "LANG": "C",
            "LC_ALL": "C",
            "FROM_PROCESS": "prócess",
            "HEARTH_GATEWAY_TOKEN": "private",
            "QUARKUS_UNUSED": "private",
        },
    )


@pytest.fixture
def bystander(connect):
    """Another session, whose worker must outlive the test's fault."""
    session = connect(user="grace")
    pid = worker_pid(session)
    yield session
    assert worker_pid(session) == pid


def test_the_first_session_has_no_say_in_which_data_sources_are_installed(connect, tmp_path):
    """Spark looks them up once, so no test before this one may name a format."""
    first = connect(options={PREFIX + "SOURCE_NAME": "mine"})
    (tmp_path / "pyspark_uploaded.py").write_text(DATA_SOURCE)
    first.addArtifacts(str(tmp_path / "pyspark_uploaded.py"), pyfile=True)
    with pytest.raises(PySparkException, match="DATA_SOURCE_NOT_FOUND"):
        first.read.format("mine").load().collect()

    second = connect(options={PREFIX + "COLUMN": "own"})
    assert second.read.format("pyspark_installed").load().columns == ["own"]
    with pytest.raises(PySparkException, match="DATA_SOURCE_NOT_FOUND"):
        second.read.format("pyspark_uploaded").load().collect()


def test_what_is_inherited_and_what_beats_it(spark):
    assert seen(spark, "FROM_PROCESS") == "prócess"
    assert seen(spark, "FROM_CONF").startswith("c")
    private = in_worker(
        spark, lambda: [n for n in os.environ if n.startswith(("HEARTH", "QUARKUS"))]
    )
    assert private == []
    for name in ("FROM_PROCESS", "FROM_CONF"):
        spark.conf.set(PREFIX + name, "session")
        assert seen(spark, name) == "session"


@pytest.mark.parametrize("name", ["SET_AFTER_THE_FORK", "ARROW_SET_BEFORE_THE_START"])
def test_bytes_arrive_intact_in_the_c_locale(spark, name):
    spark.conf.set(PREFIX + name, "héllo 日本 🔥")
    assert (
        in_worker(spark, lambda: os.environb[name.encode()].hex()) == "héllo 日本 🔥".encode().hex()
    )


def test_a_worker_killed_in_mid_task_fails_only_that_task(spark, bystander, tmp_path):
    announcement = tmp_path / "pids"

    def wait_with_a_fork():
        # The fork holds the worker's connection open, so the JVM sees no end of it.
        if child := os.fork():
            announcement.write_text(f"{os.getpid()} {child}\n")
        time.sleep(100)

    query = in_background(in_worker, spark, wait_with_a_fork)
    worker, child = announced_pids(announcement)
    os.kill(worker, signal.SIGKILL)
    assert "exited unexpectedly" in str(query.exception(10))
    assert all_end([child])
    assert worker_pid(spark) != worker


def test_a_dead_idle_worker_is_replaced_unnoticed(spark):
    pid = worker_pid(spark)
    os.kill(pid, signal.SIGKILL)
    assert all_end([pid])
    assert worker_pid(spark) != pid


@linux_only
def test_a_dead_fork_server_is_replaced_unnoticed(connect, bystander, tmp_path):
    announcement, go = tmp_path / "pid", tmp_path / "go"

    def outlive_the_parent():
        announcement.write_text(f"{os.getppid()}\n")
        while not go.exists():
            time.sleep(0.02)
        print("This needs the output to be open still.")
        return "finished"

    running = in_background(in_worker, connect(), outlive_the_parent)
    (fork_server,) = announced_pids(announcement)
    os.kill(fork_server, signal.SIGKILL)
    assert eventually(lambda: not psutil.pid_exists(fork_server), 5)
    parent = psutil.Process(in_worker(connect(), lambda: os.getppid())).cmdline()
    go.touch()
    assert "fork-server" in parent
    assert running.result(20) == "finished"


def test_an_environment_in_which_python_cannot_start(spark, bystander, tmp_path):
    spark.conf.set(PREFIX + "PYTHONHOME", str(tmp_path))
    spark.conf.set(PREFIX + "API_KEY", "hunter2")
    error = str(in_background(worker_pid, spark).exception(20))
    assert "could not start" in error and "Fatal Python error" in error
    assert "hunter2" not in error
    spark.conf.unset(PREFIX + "PYTHONHOME")
    assert seen(spark, "API_KEY") == "hunter2"


def test_a_start_that_hangs_delays_no_other_and_ends_at_an_interrupt(connect, tmp_path):
    announcement = tmp_path / "pid"
    (tmp_path / "sitecustomize.py").write_text(
        f"import os, time\nprint(os.getpid(), file=open({str(announcement)!r}, 'w'), flush=True)\n"
        "time.sleep(100)"
    )
    spark = connect(options={PREFIX + "PYTHONPATH": str(tmp_path)})
    query = in_background(worker_pid, spark)
    pids = announced_pids(announcement)
    assert in_background(seen, connect(options={PREFIX + "A": "b"}), "A").result(20) == "b"
    assert alive(pids[0])
    spark.interruptAll()
    assert all_end(pids, 5)
    assert query.exception(20) is not None


def test_a_worker_over_the_memory_cap_is_killed(server, connect, bystander):
    def grow():
        held = b"x" * (500 << 20)
        time.sleep(100)
        return len(held)

    spark = connect(user="hungry")
    error = in_background(in_worker, spark, grow).exception(20)
    assert isinstance(error, PySparkException)
    assert "hearth.workers.max-memory is 400 MiB" in str(error)
    assert f"session {spark.session_id} of user 'hungry'" in server.output()
    assert in_worker(spark, lambda: "still served") == "still served"


def test_no_process_outlives_a_killed_jvm(server, connect, tmp_path):
    """It ends the module's server, so it comes last."""

    def wardens():
        return [one for one in server.descendants() if "hearth_worker.warden" in one.cmdline()]

    idle = worker_pid(connect(options={PREFIX + "TZ": "UTC0"}))
    spark = connect()
    spark.client.set_retry_policies([])
    _, stuck = start_stuck_work(spark, tmp_path)
    # Its replacement has to learn what the first warden knew.
    (warden,) = wardens()
    warden.kill()
    assert eventually(lambda: wardens() not in ([], [warden]), 5)

    everything = {idle, *stuck, *(process.pid for process in server.descendants())}
    server.process.kill()
    server.process.wait()
    assert all_end(everything, 5)
