"""What stored sessions and the history of queries cost, against a Hearth that keeps neither."""

import functools
import time
from collections.abc import Callable
from statistics import median

from pyspark.sql import SparkSession

from bench import queries, starts
from bench.engines import Engine
from bench.results import Check
from bench.timing import milliseconds

# The rounds warm both servers alike.
UNREHEARSED = ["hearth.rehearsal.time=0"]
OFF = ["hearth.sessions.durable=false", "hearth.queries.enabled=false"]
_VARIABLE = "spark.pythonWorkerEnv.SETTING"
_ROUNDS = 600
_SESSIONS = 1000


def measure(keeping: Engine, bare: Engine) -> list[Check]:
    keeping.start()
    bare.start()
    with keeping.session() as ours, bare.session() as theirs:
        read, bare_read = in_turns(
            functools.partial(_read, keeping, ours), functools.partial(_read, bare, theirs)
        )
        write, bare_write = in_turns(
            functools.partial(_write, ours), functools.partial(_write, theirs)
        )
    bare.stop()
    for number in range(_SESSIONS):
        spark = SparkSession.builder.remote(keeping.url(f"user-{number % 50}")).create()
        _write(spark, number)
        spark.client.close()
    keeping.stop()
    full, empty = map(median, starts.launches([keeping, bare], 3))
    return [
        Check(
            "A one-row `@udf`, with the history and stored sessions",
            f"{read:.1f} ms",
            f"< 5% over {bare_read:.1f} ms without",
            read < 1.05 * bare_read,
        ),
        Check(
            "Setting a variable, which is stored",
            f"{write:.1f} ms",
            f"≤ 5 ms over {bare_write:.1f} ms without",
            write <= bare_write + 5,
        ),
        Check(
            f"From launch to ready, with {_SESSIONS:,} stored sessions",
            f"{full:,.0f} ms",
            f"< 1 s over {empty:,.0f} ms without",
            full < empty + 1000,
        ),
    ]


def in_turns(*measures: Callable[[int], float], rounds: int = _ROUNDS) -> list[float]:
    """Each one's median over the later half of the rounds."""
    times: dict[Callable[[int], float], list[float]] = {measure: [] for measure in measures}
    for number in range(rounds):
        for measure in measures[:: 1 if number % 2 else -1]:
            times[measure].append(measure(number))
    return [median(kept[rounds // 2 :]) for kept in times.values()]


def _read(engine: Engine, spark: SparkSession, _: int) -> float:
    return milliseconds(engine, queries.one_row(spark, queries.plus_one_udf))


def _write(spark: SparkSession, number: int) -> float:
    began = time.perf_counter()
    spark.conf.set(_VARIABLE, f"value-{number}")
    return (time.perf_counter() - began) * 1000
