"""What replacing one partition costs in a large table, against one with a tenth of them."""

import functools
import itertools
import os
from pathlib import Path
from statistics import median

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from bench.engines import Engine
from bench.results import Check
from bench.runner import progress
from bench.saved import count_and_sum
from bench.timing import milliseconds, time_command

_ROWS = 100
_WARM_UP = 3
_ROUNDS = 9


def measure(engine: Engine, home: Path, most: int, rounds: int | None) -> list[Check]:
    sizes = max(2, most // 10), max(3, most)
    firsts = itertools.count(_ROWS, _ROWS)

    def replace(size: int, mode: str) -> float:
        first = next(firsts)
        target = "PARTITION (day = 0) SELECT id" if mode == "static" else "SELECT id, 0"
        source = f"range({first}, {first + _ROWS}, 1, 1)"
        statement = f"INSERT OVERWRITE {names[size]} {target} FROM {source}"
        elapsed = time_command(engine, functools.partial(spark.sql, statement))
        # The partition beside it must have kept its rows.
        ids = [*range(first, first + _ROWS), *range(_ROWS)]
        both = f"{names[size]} WHERE day < 2"
        milliseconds(engine, count_and_sum(spark, both, len(ids), sum(ids)))
        return elapsed

    checks = []
    with engine.session() as spark:
        names = {size: _create(engine, spark, home / f"days-{size}", size) for size in sizes}
        for mode in ("static", "dynamic"):
            spark.conf.set("spark.sql.sources.partitionOverwriteMode", mode)
            times: dict[int, list[float]] = {size: [] for size in sizes}
            for number in range(_WARM_UP + (rounds or _ROUNDS)):
                for size in sizes[:: 1 if number % 2 else -1]:
                    times[size].append(replace(size, mode))
                shown = ", ".join(f"{kept[-1]:.0f} ms of {size:,}" for size, kept in times.items())
                progress(f"one {mode} partition: {shown}")
            small, large = (median(times[size][_WARM_UP:]) for size in sizes)
            checks.append(
                Check(
                    f"A {mode} overwrite of one partition of {sizes[1]:,}",
                    f"{large:,.0f} ms",
                    f"≤ twice {small:,.0f} ms for one of {sizes[0]:,}",
                    large <= 2 * small,
                )
            )
    return checks


def _create(engine: Engine, spark: SparkSession, folder: Path, size: int) -> str:
    """Every partition begins as a link to the same file."""
    progress(f"making a table of {size:,} partitions")
    folder.mkdir(parents=True)
    original = folder.with_suffix(".parquet")
    pq.write_table(pa.table({"id": range(_ROWS)}), original)
    for day in range(size):
        (folder / f"day={day}").mkdir()
        os.link(original, folder / f"day={day}" / "part-0.parquet")
    name = f"bench_days_{size}"
    spark.sql(
        f"CREATE TABLE {name} (id BIGINT, day INT) USING parquet PARTITIONED BY (day)"
        f" LOCATION '{folder}'"
    )
    time_command(engine, functools.partial(spark.sql, f"MSCK REPAIR TABLE {name}"))
    return name
