"""Several users at once, each a process with a session of its own that runs one-row queries."""

import itertools
import multiprocessing
import statistics
import time
from multiprocessing.synchronize import Barrier

from pyspark.sql import SparkSession

from bench import queries
from bench.engines import Engine
from bench.results import Crowd
from bench.timing import time_query

USERS = 8
_SECONDS = 10
_FIRST_STEP = 1000  # No two queries share a plan, with each other or with the first queries.
_LIMIT_SECONDS = 180
_ready: Barrier


def measure(engine: Engine) -> Crowd:
    context = multiprocessing.get_context("spawn")
    with context.Pool(USERS, _share, (context.Barrier(USERS),)) as users:
        work = [(engine.url(f"user-{number}"), number) for number in range(USERS)]
        each = users.starmap_async(_work, work, chunksize=1).get(_LIMIT_SECONDS)
    slowest_twentieth = statistics.quantiles(itertools.chain(*each), n=20)[-1]
    return Crowd(sum(1000 * len(times) / sum(times) for times in each), slowest_twentieth)


def _share(barrier: Barrier) -> None:
    global _ready
    _ready = barrier


def _work(url: str, user: int) -> list[float]:
    spark = SparkSession.builder.remote(url).create()
    steps = itertools.count(_FIRST_STEP + user, USERS)
    times = (time_query(queries.new_plan(spark, step)) for step in steps)
    next(times)  # The session's first query is another workload's.
    _ready.wait(_LIMIT_SECONDS)
    end = time.monotonic() + _SECONDS
    counted = []
    while time.monotonic() < end:
        counted.append(next(times))
    spark.stop()
    return counted
