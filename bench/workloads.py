"""What is measured: how each workload prepares a session, and the pair of queries in a round."""

import contextlib
import functools
import itertools
import threading
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from bench import queries
from bench.engines import Engine
from bench.queries import Function, Query
from bench.table import Table
from bench.timing import NoResult, WrongAnswer, milliseconds


@dataclass(frozen=True)
class Pair:
    """Two measurements of the same work, each in milliseconds."""

    python: Callable[[], float]
    plain: Callable[[], float]


Rounds = Generator[Pair, None, None]


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    pairs: Callable[[Engine, Callable[[], Table]], Rounds]
    """Gives a pair for each round, for as long as it is asked, and cleans up when closed."""
    warm_up: int
    rounds: int
    floor: tuple[str, int, int] | None = None
    """Hearth adds at most this fraction of what the newest Spark adds in the named workload."""


@contextlib.contextmanager
def _session(engine: Engine) -> Iterator[SparkSession]:
    spark = engine.session()
    try:
        yield spark
    finally:
        # Closing also ends a query that hangs. A client retries a dead server for minutes.
        closing = threading.Thread(target=spark.stop, daemon=True)
        closing.start()
        closing.join(10 if engine.is_alive() else 0)


def _pair(engine: Engine, python: Query, plain: Query) -> Pair:
    return Pair(lambda: milliseconds(engine, python), lambda: milliseconds(engine, plain))


def _one_row(engine: Engine, spark: SparkSession) -> Pair:
    python = queries.one_row(spark, queries.plus_one_udf)
    return _pair(engine, python, queries.one_row(spark, queries.plus_one))


def _first(engine: Engine, _: Callable[[], Table]) -> Rounds:
    while True:
        with _session(engine) as spark:
            pair = _one_row(engine, spark)
            pair.plain()
            yield pair


def _again(engine: Engine, _: Callable[[], Table]) -> Rounds:
    with _session(engine) as spark:
        yield from itertools.repeat(_one_row(engine, spark))


def _changed(engine: Engine, _: Callable[[], Table]) -> Rounds:
    values = (f"value-{number}" for number in itertools.count())

    def measure(python: bool) -> float:
        value = next(values)
        spark.conf.set("spark.pythonWorkerEnv.SETTING", value)
        function: Function = queries.variable_udf("SETTING") if python else lambda _: F.lit(value)
        try:
            return milliseconds(engine, queries.one_row(spark, function, value))
        except WrongAnswer as wrong:
            if wrong.answer == [(None,)]:
                raise NoResult("cannot", "the variable does not reach the function") from None
            raise

    with _session(engine) as spark:
        yield from itertools.repeat(Pair(lambda: measure(True), lambda: measure(False)))


def _totals(
    function: Function,
    engine: Engine,
    table: Callable[[], Table],
    *,
    cached: bool = False,
    two_tasks: bool = False,
) -> Rounds:
    with _session(engine) as spark:
        if two_tasks:
            spark.conf.set("spark.sql.files.maxPartitionBytes", "1t")
            spark.conf.set("spark.sql.files.minPartitionNum", "2")
        frame = spark.read.parquet(str(table().folder))
        if cached:
            frame.cache()
        python = queries.totals(frame, table(), function)
        pair = _pair(engine, python, queries.totals(frame, table(), queries.plus_one))
        try:
            if cached:
                pair.plain()  # Fills the cache.
            yield from itertools.repeat(pair)
        finally:
            if cached and engine.is_alive():
                frame.unpersist(blocking=True)


def _text(engine: Engine, table: Callable[[], Table]) -> Rounds:
    with _session(engine) as spark:
        frame = spark.read.parquet(str(table().folder))
        python = queries.text(frame, table(), queries.upper_udf)
        yield from itertools.repeat(_pair(engine, python, queries.text(frame, table(), F.upper)))


_pandas = functools.partial(_totals, queries.plus_one_pandas_udf)
_udf = functools.partial(_totals, queries.plus_one_udf)
_cached = functools.partial(_pandas, cached=True)

FIRST = Workload("first", "First one-row `@udf` of a session", _first, 1, 20, ("first", 1, 15))
# `again` leads because its many short queries warm each JVM for the others.
COMPARED = (
    Workload("again", "The same one-row `@udf` again", _again, 20, 40, ("again", 1, 2)),
    FIRST,
    Workload(
        "changed", "One-row `@udf` after a variable changes", _changed, 3, 20, ("first", 1, 15)
    ),
    Workload("pandas", "`pandas_udf` over the Parquet table", _pandas, 1, 5, ("pandas", 1, 4)),
    Workload("udf", "`@udf` over the Parquet table", _udf, 1, 5, ("udf", 1, 2)),
    Workload("cached", "`pandas_udf` over the cached table", _cached, 1, 5, ("cached", 2, 3)),
    Workload("text", "`@udf` from a string to a string, over Parquet", _text, 1, 3),
)
SCALE = Workload(
    "scale", "`pandas_udf` at ten times the rows", functools.partial(_pandas, two_tasks=True), 0, 1
)
