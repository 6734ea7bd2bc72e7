"""The workloads' queries, with a Python function and as a column expression.

The functions are nested so that they are pickled by value: no server has this module.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import LongType, StringType

from bench.table import NUMBERS, STRINGS, Table

Function = Callable[[Column], Column]
# Far from the numbers in Hearth's rehearsal, whose generated classes the server still holds.
_FIRST_LITERAL = 1_000_000


@dataclass(frozen=True)
class Query:
    session: SparkSession
    frame: Callable[[], DataFrame]
    """Builds the query anew, as a user's program would."""
    answer: tuple[object, ...]
    """Its first row, which is mostly the only one."""
    later_rows: Sequence[tuple[object, ...]] = ()


def plus_one(column: Column) -> Column:
    return column + 1


def plus_one_udf(column: Column) -> Column:
    return F.udf(lambda number: number + 1, LongType())(column)


def plus_one_pandas_udf(column: Column) -> Column:
    def add(numbers: pd.Series) -> pd.Series:
        return numbers + 1

    result: Column = pandas_udf(add, LongType())(column)  # type: ignore[call-overload]
    return result


def upper_udf(column: Column) -> Column:
    return F.udf(lambda text: text.upper(), StringType())(column)


def variable_udf(name: str) -> Function:
    return lambda column: F.udf(lambda _: os.environ.get(name), StringType())(column)


def one_row(spark: SparkSession, function: Function, answer: object = 1) -> Query:
    return Query(spark, lambda: spark.range(0, 1, 1, 1).select(function(F.col("id"))), (answer,))


def new_plan(spark: SparkSession, step: int) -> Query:
    """Each step has a function and a literal of its own."""
    literal = _FIRST_LITERAL + step

    def add(column: Column) -> Column:
        return F.udf(lambda number: number + literal, LongType())(column + literal)

    return one_row(spark, add, 2 * literal)


def totals(frame: DataFrame, table: Table, function: Function) -> Query:
    """Sends `id` through the function, while every other column has to pass by it."""
    return Query(
        frame.sparkSession,
        lambda: frame.select(function(F.col("id")).alias("next"), *NUMBERS, *STRINGS).agg(
            *(F.sum(name) for name in ("next", *NUMBERS)),
            *(F.max(F.octet_length(name)) for name in STRINGS),
        ),
        (*table.sums, *table.longest),
    )


def text(frame: DataFrame, table: Table, function: Function) -> Query:
    """Counts the results that begin in upper case, so an unchanged string is a wrong answer."""
    return Query(
        frame.sparkSession,
        lambda: frame.select(function(F.col("name")).alias("upper")).agg(
            F.sum(F.octet_length("upper")), F.sum(F.col("upper").startswith("USER-").cast("long"))
        ),
        (table.name_bytes, table.rows),
    )
