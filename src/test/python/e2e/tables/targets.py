"""A table or a path to write to, in any of Spark's file formats, with or without partitions."""

import contextlib
import itertools
import os
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import eventually
from pyspark.sql import functions as F

FORMATS = ["parquet", "orc", "json", "csv", "xml", "text"]
EVERY_KIND = list(itertools.product(["table", "path"], FORMATS, [True, False]))


def targets(kinds):
    """A fixture that gives a Target of each of these kinds."""
    names = [f"{kind}-{format}-{'partitioned' if by else 'plain'}" for kind, format, by in kinds]

    @pytest.fixture(params=kinds, ids=names)
    def target(request, database, storage):
        return Target(database, storage, *request.param)

    return target


class Target:
    """Holds numbers as text, which every format can. A number's partition is its last digit."""

    def __init__(self, database, folder, kind, format, partitioned):
        self.is_table, self.format, self.partitioned = kind == "table", format, partitioned
        self.name = f"{database}.t{uuid.uuid4().hex[:8]}"
        self.path = f"{folder}/{self.name.partition('.')[2]}"
        self.options = {"rowTag": "row"} if format == "xml" else {}

    def shaped(self, numbers):
        partition = [(F.col("id") % 10).cast("int").alias("p")] if self.partitioned else []
        return numbers.select(F.col("id").cast("string").alias("value"), *partition)

    def save(self, numbers, mode="error", **options):
        writer = self.shaped(numbers).write.format(self.format).mode(mode)
        writer = writer.options(**self.options, **options)
        writer = writer.partitionBy("p") if self.partitioned else writer
        writer.saveAsTable(self.name) if self.is_table else writer.save(self.path)

    def insert(self, numbers, mode="append", **options):
        """Unlike an overwriting saveAsTable, it keeps the table's definition."""
        if self.is_table:
            self.shaped(numbers).write.mode(mode).options(**options).insertInto(self.name)
        else:
            self.save(numbers, mode, **options)

    def frame(self, spark):
        if self.is_table:
            return spark.table(self.name)
        schema = "value string, p int" if self.partitioned else "value string"
        return spark.read.format(self.format).options(**self.options).load(self.path, schema=schema)

    def read(self, spark):
        return numbers_in(self.frame(spark))


def numbers_in(frame):
    return sorted(int(row.value) for row in frame.collect())


def numbers(spark, *values):
    return spark.createDataFrame([(value,) for value in values], "id long").coalesce(1)


def failing(spark):
    """Its first task writes a file, and its second fails."""

    def refuse(number):
        if number == 91:
            raise ValueError("a bad row")
        return number

    return spark.range(90, 92, 1, 2).select(F.udf(refuse, "long")("id").alias("id"))


@contextlib.contextmanager
def held(spark, write, tmp_path):
    """Runs write(frame) with 20 and 21. The block runs while the task that has 21 waits."""
    waiting, go = tmp_path / "waiting", tmp_path / "go"

    def hold_the_last(number):
        deadline = time.monotonic() + 100
        if number == 21:
            waiting.touch()
            while not os.path.exists(go) and time.monotonic() < deadline:
                time.sleep(0.05)
        return number

    slow = spark.range(20, 22, 1, 2).select(F.udf(hold_the_last, "long")("id").alias("id"))
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(write, slow)
        try:
            eventually(lambda: waiting.exists() or running.done())
            assert not running.done(), running.exception()
            yield running
        finally:
            go.touch()
    go.unlink()
    waiting.unlink()
