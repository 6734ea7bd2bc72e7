"""The client of the server's rehearsal: one query for each line read, and one byte for each done.

The first queries of each kind load their classes. The small ones that fill the rest make the JVM
compile what a notebook's queries pass through. Nothing here touches the catalog or writes through
Spark.
"""

import itertools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import LongType, StringType

_QUERIES_PER_SESSION = 60
_SMALL_ROWS = 2_000
_LARGE_ROWS = 400_000


def main(url: str, folder: str) -> None:
    for _line, frame in zip(sys.stdin, _queries(url, folder), strict=False):
        frame.collect()
        os.write(sys.stdout.fileno(), b".")


def _queries(url: str, folder: str) -> Iterator[DataFrame]:
    # No number comes twice: a plan whose code is cached would leave Spark's compiler cold.
    steps = itertools.count()
    for session in itertools.count():
        spark = SparkSession.builder.remote(url).create()
        spark.conf.set("spark.pythonWorkerEnv.REHEARSAL", "yes")
        _sample(spark, folder, _SMALL_ROWS).createTempView("sample")
        yield from itertools.islice(_small(spark, steps), _QUERIES_PER_SESSION)
        if session == 1:
            yield from _varied(spark)
        if session in (1, 2) and folder:
            yield from _scans(_sample(spark, folder, _LARGE_ROWS))
        spark.stop()  # Its idle workers would otherwise push out those of users.


def _sample(spark: SparkSession, folder: str, rows: int) -> DataFrame:
    """A Parquet file if tasks can read the folder. One of its strings has a dictionary."""
    ids = np.arange(rows)
    table = pa.table(
        {
            "id": ids,
            "price": np.random.default_rng(0).random(rows),
            "kind": pa.array(ids % 7).cast(pa.string()),
            "name": pa.array(ids * 7919).cast(pa.string()),
        }
    )
    if not folder:
        return spark.createDataFrame(table)
    path = Path(folder, f"{rows}.parquet")
    if not path.exists():
        pq.write_table(table, path)
    return spark.read.parquet(path.as_uri())


def _small(spark: SparkSession, steps: Iterator[int]) -> Iterator[DataFrame]:
    for step in steps:
        add = F.udf(lambda number, step=step: number + step, LongType())
        yield spark.range(0, 1, 1, 1).select(add(F.col("id") + step))
        yield (
            spark.table("sample")
            .where(F.col("id") > step)
            .withColumn("next", add("id"))
            .groupBy("kind")
            .agg(F.count("*"), F.max("next") if step % 2 else F.sum("next"))
            .orderBy("kind")
        )
        yield spark.range(1).select(add("id").alias("next"))
        if step % 3 == 0:
            yield spark.sql(f"SELECT name, price * {step} AS total FROM sample ORDER BY 2 LIMIT 5")


def _varied(spark: SparkSession) -> Iterator[DataFrame]:
    frame = spark.table("sample")
    upper = F.udf(lambda text: text.upper(), StringType())
    yield frame.groupBy(upper("kind")).count().orderBy("count").limit(5)
    yield frame.join(spark.createDataFrame([(1,)], "id long"), "id").select(
        F.rank().over(Window.partitionBy("kind").orderBy("id"))
    )


def _scans(frame: DataFrame) -> Iterator[DataFrame]:
    """Lets the JIT compile the Parquet reader before a user's first large scan."""
    double: Any = pandas_udf(lambda numbers: numbers * 2, LongType())  # type: ignore[call-overload]
    for twice in (F.col("id") * 2, double("id"), double("id")):
        yield frame.select(twice.alias("twice"), "price", "kind", "name").agg(
            F.sum("twice"), F.avg("price"), F.max(F.length("kind")), F.max(F.length("name"))
        )


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as failure:
        print(type(failure).__name__, str(failure).partition("\n")[0], file=sys.stderr, flush=True)
    # At a normal exit PySpark would retry a server that is gone, for minutes.
    os._exit(0)
