"""Ways to run code in a worker, and to watch its process from outside."""

import contextlib
import json
import os
from concurrent.futures import ThreadPoolExecutor

import psutil
from harness import eventually
from pyspark.sql import functions as F
from pyspark.sql.types import StringType


def in_worker(spark, function):
    """What the function returns in a worker. It must be a closure, which travels by value."""
    call = F.udf(lambda _: json.dumps(function()), StringType(), useArrow=True)
    return json.loads(spark.range(0, 1, 1, 1).select(call("id")).collect()[0][0])


def worker_pid(spark):
    return in_worker(spark, lambda: os.getpid())


def in_background(function, *args):
    threads = ThreadPoolExecutor(1)
    try:
        return threads.submit(function, *args)
    finally:
        threads.shutdown(wait=False)


def alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def all_end(pids, seconds=5):
    return eventually(lambda: not any(map(alive, pids)), seconds)


def start_stuck_work(spark, folder):
    """Starts a UDF that has two children and sleeps in native code, holding the GIL.

    Returns the query's future and the three pids, the worker's first.
    """
    announcement = folder / "stuck"

    def stick():
        import ctypes
        import signal
        import subprocess

        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        plain = subprocess.Popen(["sleep", "100"])
        detached = subprocess.Popen(["sleep", "100"], start_new_session=True)
        announcement.write_text(f"{os.getpid()} {plain.pid} {detached.pid}\n")
        ctypes.PyDLL(None).sleep(100)

    query = in_background(in_worker, spark, stick)
    return query, announced_pids(announcement)


def announced_pids(file):
    assert eventually(lambda: file.exists() and file.read_text().endswith("\n"), 30)
    return [int(pid) for pid in file.read_text().split()]
