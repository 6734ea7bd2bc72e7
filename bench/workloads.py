"""What is measured: how each workload prepares a session, and the queries of a round."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from bench import queries, saved
from bench.data import Data
from bench.engines import PACKAGES_CONF, Engine, pins
from bench.queries import Function, Query
from bench.table import Table
from bench.timing import NoResult, Pair, Rounds, WrongAnswer, milliseconds, time_query


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    whole: Fraction | None = None
    """Hearth takes at most this share of the newest Spark's time."""
    added: Fraction | None = None
    """Python adds at most this share of what it adds on the newest Spark."""
    added_in: str | None = None
    """The workload of Spark's that `added` refers to, where Spark cannot run this one."""


@dataclass(frozen=True, kw_only=True)
class Repeated(Workload):
    pairs: Callable[[Engine, Data], Rounds]
    """Gives a pair for each round, for as long as it is asked, and cleans up when closed."""
    warm_up: int = 1
    rounds: int = 3
    of_earlier: float = 1.1
    """Hearth takes at most this many times as long as the earlier checkout."""


def _pair(engine: Engine, python: Query, plain: Query) -> Pair:
    return Pair(lambda: milliseconds(engine, python), lambda: milliseconds(engine, plain))


def _one_row(engine: Engine, spark: SparkSession) -> Pair:
    python = queries.one_row(spark, queries.plus_one_udf)
    return _pair(engine, python, queries.one_row(spark, queries.plus_one))


def _build_packages(spark: SparkSession) -> None:
    """Nothing watches this query, since a server that waits for a download looks hung."""
    spark.conf.set(PACKAGES_CONF, *pins("scikit-learn"))
    time_query(queries.one_row(spark, queries.plus_one_udf))


def _first(engine: Engine, _: Data, *, packages: bool = False) -> Rounds:
    if packages and not engine.is_hearth:
        raise NoResult("cannot", "a session cannot ask for packages")
    if packages:
        with engine.session() as spark:
            _build_packages(spark)
    while True:
        with engine.session() as spark:
            if packages:
                spark.conf.set(PACKAGES_CONF, *pins("scikit-learn"))
            milliseconds(engine, queries.one_row(spark, queries.plus_one))
            yield _one_row(engine, spark)


def _again(engine: Engine, _: Data) -> Rounds:
    with engine.session() as spark:
        yield from itertools.repeat(_one_row(engine, spark))


def _changed(engine: Engine, _: Data) -> Rounds:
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

    with engine.session() as spark:
        yield from itertools.repeat(Pair(lambda: measure(True), lambda: measure(False)))


def totals(
    function: Function,
    choose: Callable[[Data], Table],
    engine: Engine,
    data: Data,
    *,
    cached: bool = False,
    two_tasks: bool = False,
) -> Rounds:
    table = choose(data)
    with engine.session() as spark:
        if two_tasks:
            spark.conf.set("spark.sql.files.maxPartitionBytes", "1t")
            spark.conf.set("spark.sql.files.minPartitionNum", "2")
        frame = spark.read.parquet(str(table.folder))
        if cached:
            frame.cache()
        plain = queries.totals(frame, table, queries.plus_one)
        try:
            if cached:
                milliseconds(engine, plain)  # Fills the cache.
            yield from itertools.repeat(
                _pair(engine, queries.totals(frame, table, function), plain)
            )
        finally:
            if cached and engine.is_alive():
                frame.unpersist(blocking=True)


def _text(engine: Engine, data: Data) -> Rounds:
    table = data.many_strings
    with engine.session() as spark:
        frame = spark.read.parquet(str(table.folder))
        python = queries.text(frame, table, queries.upper_udf)
        yield from itertools.repeat(_pair(engine, python, queries.text(frame, table, F.upper)))


def _model(engine: Engine, data: Data) -> Rounds:
    with engine.session() as spark:
        if engine.is_hearth:
            _build_packages(spark)
        query = data.scoring.query(spark.read.parquet(str(data.many_strings.folder)))
        yield from itertools.repeat(Pair(lambda: milliseconds(engine, query)))


def _json(engine: Engine, data: Data) -> Rounds:
    with engine.session() as spark:
        query = data.orders.query(spark.read.parquet(str(data.orders.folder)))
        yield from itertools.repeat(Pair(lambda: milliseconds(engine, query)))


_pandas = functools.partial(totals, queries.plus_one_pandas_udf)
_udf = functools.partial(totals, queries.plus_one_udf)
_on_a_saved_table = functools.partial(Repeated, warm_up=20, rounds=40, of_earlier=1.15)

COLD = Workload("cold", "The server's first one-row `@udf`", Fraction(1, 8))
NEXT = Workload("next", "The next twenty, each a new plan", Fraction(1, 3))
FIRST = Repeated(
    "first", "A session's first one-row `@udf`", added=Fraction(1, 15), pairs=_first, rounds=20
)
# `again` leads because its many short queries warm each JVM for the others.
REPEATED = (
    Repeated(
        "again",
        "The same one-row `@udf` again",
        Fraction(1, 3),
        Fraction(1, 2),
        pairs=_again,
        warm_up=20,
        rounds=40,
        of_earlier=1,
    ),
    FIRST,
    Repeated(
        "packages",
        "The same with packages that are built",
        added=Fraction(1, 15),
        added_in=FIRST.name,
        pairs=functools.partial(_first, packages=True),
        rounds=20,
    ),
    Repeated(
        "changed",
        "One-row `@udf` after a variable changes",
        added=Fraction(1, 15),
        added_in=FIRST.name,
        pairs=_changed,
        warm_up=3,
        rounds=20,
    ),
    _on_a_saved_table(
        "table", "A new small query on a saved table", Fraction(1, 2), pairs=saved.new_queries
    ),
    _on_a_saved_table("table-again", "The same small query again", pairs=saved.same_query),
    _on_a_saved_table(
        "append", "A small append to a saved table", Fraction(1), pairs=saved.appends
    ),
    Repeated(
        "first-scan",
        "The server's first `pandas_udf` over Parquet",
        pairs=functools.partial(_pandas, lambda data: data.many_strings),
        warm_up=0,
        rounds=1,
    ),
    Repeated(
        "pandas",
        "`pandas_udf` over Parquet",
        Fraction(1, 4),
        Fraction(1, 4),
        pairs=functools.partial(_pandas, lambda data: data.many_strings),
        rounds=5,
    ),
    Repeated(
        "udf",
        "`@udf` over Parquet",
        Fraction(2, 5),
        Fraction(1, 2),
        pairs=functools.partial(_udf, lambda data: data.many_strings),
        rounds=5,
    ),
    Repeated(
        "cached",
        "`pandas_udf` over the cached table",
        Fraction(1, 3),
        Fraction(2, 3),
        pairs=functools.partial(_pandas, lambda data: data.many_strings, cached=True),
        rounds=5,
    ),
    Repeated(
        "pandas-few",
        "`pandas_udf` over Parquet, few distinct strings",
        pairs=functools.partial(_pandas, lambda data: data.few_strings),
    ),
    Repeated(
        "udf-few",
        "`@udf` over Parquet, few distinct strings",
        pairs=functools.partial(_udf, lambda data: data.few_strings),
    ),
    Repeated("text", "`@udf` from a string to a string", pairs=_text),
    Repeated("model", "Scoring with a scikit-learn model", pairs=_model),
    Repeated("json", "A string function over nested JSON", pairs=_json),
)
COMPARED = (COLD, NEXT, *REPEATED)
