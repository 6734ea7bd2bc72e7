"""Measures a start, and the first queries after it. Only one server works at a time."""

import multiprocessing
import time

from pyspark.sql import SparkSession

from bench import queries
from bench.engines import TITLES, Engine
from bench.results import Samples
from bench.runner import progress
from bench.timing import time_query

_WAIT_SECONDS = 20
_LIMIT_SECONDS = 120


def launches(engines: list[Engine], rounds: int) -> list[list[float]]:
    """Each engine's times from launch to ready. A first start, which may build, is not counted."""
    times: list[list[float]] = [[] for _ in engines]
    for _ in range(rounds + 1):
        for engine, kept in zip(engines, times, strict=True):
            kept.append(engine.start())
            engine.stop()
            progress(f"{TITLES[engine.name]} was ready in {kept[-1]:.0f} ms")
    return [kept[1:] for kept in times]


def first_queries(engine: Engine) -> tuple[Samples, Samples]:
    """Starts the engine, and times its first query and the next twenty."""
    engine.start()
    ready = time.monotonic()
    # A client's first query is slower too, so each engine gets a new one.
    with multiprocessing.get_context("spawn").Pool(1) as client:
        asked = client.apply_async(_ask, (engine.url(), ready + _WAIT_SECONDS))
        times = asked.get(_LIMIT_SECONDS)
    progress(f"{TITLES[engine.name]}'s first queries: {' '.join(f'{one:.0f}' for one in times)} ms")
    return Samples(times[:1]), Samples(times[1:])


def _ask(url: str, when: float) -> list[float]:
    spark = SparkSession.builder.remote(url).create()
    time.sleep(max(0, when - time.monotonic()))
    times = [time_query(queries.new_plan(spark, step)) for step in range(21)]
    spark.stop()
    return times
