"""Measures a start, and the first queries after it. Only one server works at a time."""

import time

from bench import queries
from bench.engines import TITLES, Engine
from bench.results import Samples
from bench.runner import progress
from bench.timing import milliseconds

_WAIT_SECONDS = 20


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
    time.sleep(_WAIT_SECONDS)
    with engine.session() as spark:
        times = [milliseconds(engine, queries.new_plan(spark, step)) for step in range(21)]
    progress(f"{TITLES[engine.name]}'s first queries: {' '.join(f'{one:.0f}' for one in times)} ms")
    return Samples(times[:1]), Samples(times[1:])
