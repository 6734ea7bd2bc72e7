"""Rounds on a small saved table: Parquet, with a long, one of seven kinds and a string."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from bench import queries
from bench.engines import Engine
from bench.queries import Function, Query
from bench.timing import Pair, Rounds, milliseconds, time_command

ROWS = 10_000
_KINDS = 7
_APPENDED_ROWS = 100
_APPENDS_BETWEEN_COUNTS = 10


def new_queries(engine: Engine, _: object) -> Rounds:
    """Each round filters by a literal of its own, with a `@udf` and then without."""
    with engine.session() as spark:
        name = _create(spark, "bench_new_queries")

        def timed(function: Function, least: int) -> Callable[[], float]:
            return functools.partial(milliseconds, engine, by_kind(spark, name, function, least))

        for least in itertools.cycle(range(0, ROWS // 2, 2)):
            yield Pair(timed(queries.plus_one_udf, least), timed(queries.plus_one, least + 1))


def same_query(engine: Engine, _: object) -> Rounds:
    with engine.session() as spark:
        query = by_kind(spark, _create(spark, "bench_same_query"), queries.plus_one_udf, 100)
        yield from itertools.repeat(Pair(lambda: milliseconds(engine, query)))


def appends(engine: Engine, _: object) -> Rounds:
    with engine.session() as spark:
        name = _create(spark, "bench_appends")
        ends = itertools.count(ROWS + _APPENDED_ROWS, _APPENDED_ROWS)

        def append() -> float:
            end = next(ends)
            elapsed = time_command(
                engine, lambda: _rows(spark, end - _APPENDED_ROWS, end).write.insertInto(name)
            )
            if end % (_APPENDED_ROWS * _APPENDS_BETWEEN_COUNTS) == 0:
                milliseconds(engine, count_and_sum(spark, name, end, sum(range(end))))
            return elapsed

        yield from itertools.repeat(Pair(append))


def by_kind(spark: SparkSession, name: str, function: Function, least: int) -> Query:
    """The largest result is part of the answer, or the optimizer would drop the function."""
    ids = range(least, ROWS)
    counts = Counter(number % _KINDS for number in ids)
    largest = {number % _KINDS: number + 1 for number in ids}
    first, *later = ((f"kind-{kind}", counts[kind], largest[kind]) for kind in sorted(counts))
    return Query(
        spark,
        lambda: (
            spark.table(name)
            .where(F.col("id") >= least)
            .withColumn("next", function(F.col("id")))
            .groupBy("kind")
            .agg(F.count("*"), F.max("next"))
            .orderBy("kind")
        ),
        first,
        later,
    )


def count_and_sum(spark: SparkSession, source: str, count: int, total: int) -> Query:
    return Query(
        spark, lambda: spark.sql(f"SELECT count(*), sum(id) FROM {source}"), (count, total)
    )


def _create(spark: SparkSession, name: str) -> str:
    _rows(spark, 0, ROWS).write.saveAsTable(name, "parquet", "overwrite")
    return name


def _rows(spark: SparkSession, start: int, end: int) -> DataFrame:
    return spark.range(start, end, 1, 1).selectExpr(
        "id", f"concat('kind-', id % {_KINDS}) AS kind", "concat('row ', id) AS note"
    )
