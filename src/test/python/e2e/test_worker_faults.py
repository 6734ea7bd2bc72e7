"""Each fault ends within a time limit, and costs only the work that met it."""

import os
import signal
import sys
import time

import psutil
import pytest
from harness import eventually
from probes import PREFIX, seen
from pyspark.sql import SparkSession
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


@pytest.fixture
def bystander(connect):
    """Another session, whose worker must outlive the test's fault."""
    session = connect(user="grace")
    pid = worker_pid(session)
    yield session
    assert worker_pid(session) == pid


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


@pytest.mark.extended
def test_no_process_outlives_a_killed_jvm(start_server, tmp_path):
    doomed = start_server()

    def session(options):
        spark = SparkSession.builder.remote(doomed.connect_url).config(map=options).create()
        spark.client.set_retry_policies([])
        return spark

    def reapers():
        return [one for one in doomed.descendants() if "hearth_worker.reaper" in one.cmdline()]

    resting, working = session({PREFIX + "TZ": "UTC0"}), session({})
    idle = worker_pid(resting)
    _, stuck = start_stuck_work(working, tmp_path)
    # Its replacement has to learn what the first reaper knew.
    (reaper,) = reapers()
    reaper.kill()
    assert eventually(lambda: reapers() not in ([], [reaper]), 5)

    everything = {idle, *stuck, *(process.pid for process in doomed.descendants())}
    doomed.process.kill()
    doomed.process.wait()
    assert all_end(everything, 5)
    resting.stop()
    working.stop()
