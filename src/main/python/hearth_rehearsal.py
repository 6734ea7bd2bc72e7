"""The client of the server's rehearsal: one query for each line read, and one byte for each done.

The first queries of each kind load their classes. The small ones that fill the rest make the JVM
compile what every query passes through. Nothing here names a table or writes through Spark.
"""

import itertools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import LongType, StringType

_QUERIES_PER_SESSION = 90
_SAMPLE = pd.DataFrame({"id": range(100), "price": 0.5, "name": ["a", "bc"] * 50})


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
        yield from itertools.islice(_small(spark, steps), _QUERIES_PER_SESSION)
        if session == 0:
            yield from _varied(spark, folder)
        spark.stop()  # Its idle workers would otherwise push out those of users.


def _small(spark: SparkSession, steps: Iterator[int]) -> Iterator[DataFrame]:
    for step in steps:
        add = F.udf(lambda number, step=step: number + step, LongType())
        yield spark.range(1).select(add("id"))
        yield spark.range(0, 1, 1, 1).select(add(F.col("id") + step).alias("next"))
        yield spark.sql(f"SELECT id + {step} FROM range(1)") if step % 4 else spark.range(1)


def _varied(spark: SparkSession, folder: str) -> Iterator[DataFrame]:
    local = frame = spark.createDataFrame(_SAMPLE)
    if folder:
        path = Path(folder, "sample.parquet")
        pq.write_table(local.toArrow(), path)
        frame = spark.read.parquet(path.as_uri())
    double: Any = pandas_udf(lambda numbers: numbers * 2, LongType())  # type: ignore[call-overload]
    upper = F.udf(lambda text: text.upper(), StringType())
    yield frame.select(double("id").alias("twice"), "price", "name").agg(
        F.sum("twice"), F.avg("price"), F.max(F.length("name"))
    )
    yield frame.where("id > 3").groupBy(upper("name")).count().orderBy("count").limit(5)
    yield frame.join(local.select("id"), "id").select(
        F.rank().over(Window.partitionBy("name").orderBy("id"))
    )


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as failure:
        print(type(failure).__name__, str(failure).partition("\n")[0], file=sys.stderr, flush=True)
    # At a normal exit PySpark would retry a server that is gone, for minutes.
    os._exit(0)
