"""The operator gives the rows of Spark's row path, for random tables, settings, UDFs and plans."""

import random
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pytest
from pyspark.sql import functions as F
from random_tables import (
    LEAVES,
    NOT_STORED,
    OPERATOR,
    SPATIAL,
    SWITCH,
    TYPE_CONFS,
    Shape,
    fetch,
    plan,
    random_shape,
    table,
)

SOURCES = ["cache", "parquet", "orc"]
KINDS = ["udf", "pandas", "pandas_iterator", "arrow", "arrow_iterator"]
# PySpark cannot return these from a UDF on either path. They still pass through.
NOT_RETURNED = {"year_month", "calendar", "void", "varchar"}
SETTINGS = {
    "maxRecordsPerBatch": ["0", "7", "100"],
    "maxBytesPerBatch": ["2000"],
    "useLargeVarTypes": ["true"],
    "compression.codec": ["zstd", "lz4"],
}
OUTPUT_SETTINGS = [("maxRecordsPerOutputBatch", "13"), ("maxBytesPerOutputBatch", "900")]


def echo(kind, data_type):
    """A UDF of the given kind that returns its argument. The iterators change the batches."""

    def pandas_scalar(value: pd.Series) -> pd.Series:
        return value

    def pandas_iterator(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        for values in batches:
            yield from (values[:1], values[1:1], values[1:])

    def arrow_scalar(value: pa.Array) -> pa.Array:
        return value

    def arrow_iterator(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        if everything := list(batches):
            yield pa.concat_arrays(everything)

    return {
        "udf": lambda: F.udf(lambda value: value, data_type, useArrow=True),
        "pandas": lambda: F.pandas_udf(pandas_scalar, data_type),
        "pandas_iterator": lambda: F.pandas_udf(pandas_iterator, data_type),
        "arrow": lambda: F.arrow_udf(arrow_scalar, data_type),
        "arrow_iterator": lambda: F.arrow_udf(arrow_iterator, data_type),
    }[kind]()


def stored(frame, source, folder):
    """The frame as read from the source, with the partition column `part`."""
    frame = frame.withColumn("part", (F.col("id") % 2).cast("int"))
    if source == "cache":
        return frame.cache()
    frame.write.format(source).partitionBy("part").save(str(folder / "t"))
    return frame.sparkSession.read.format(source).load(str(folder / "t"))


def on_both_paths(spark, build, shapes):
    rows = fetch(build(), shapes)
    assert OPERATOR in plan(build())
    spark.conf.set(SWITCH, "false")
    assert fetch(build(), shapes) == rows
    row_plan = plan(build())
    assert "ArrowEvalPython" in row_plan and OPERATOR not in row_plan
    return rows


def random_settings(rng):
    chosen = {key: rng.choice(values) for key, values in SETTINGS.items() if rng.random() < 0.4}
    chosen.update(rng.sample(OUTPUT_SETTINGS, rng.randint(0, 1)))
    return {
        **TYPE_CONFS,
        **{f"spark.sql.execution.arrow.{key}": value for key, value in chosen.items()},
        "spark.sql.adaptive.enabled": str(rng.random() < 0.5),
        "spark.sql.columnVector.offheap.enabled": str(rng.random() < 0.3),
        "spark.sql.inMemoryColumnarStorage.batchSize": str(rng.choice([11, 64, 10000])),
        "spark.sql.orc.columnarReaderBatchSize": str(rng.choice([11, 64, 4096])),
        "spark.sql.parquet.columnarReaderBatchSize": str(rng.choice([11, 64, 4096])),
    }


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(n, marks=pytest.mark.extended) for n in range(5, 60))]
)
def test_a_random_query_gives_the_rows_of_the_row_path(connect, tmp_path, seed):
    rng = random.Random(seed)
    source, kind = SOURCES[seed % len(SOURCES)], KINDS[seed % len(KINDS)]
    spark = connect(options=random_settings(rng))
    leaves = set(LEAVES) - NOT_STORED[source]
    # pandas has no exact form of nested values, so those go through the other kinds.
    argument = random_shape(rng, leaves - NOT_RETURNED - SPATIAL, 0 if "pandas" in kind else 2)
    shapes = [argument, *(random_shape(rng, leaves) for _ in range(3))]
    frame = stored(table(spark, shapes, 600, seed), source, tmp_path)
    data_type = frame.schema["c0"].dataType
    udf, outer = echo(kind, data_type), echo(rng.choice(["udf", "arrow_iterator"]), data_type)
    calls = [udf("c0"), udf(F.when(F.col("id") % 3 > 0, F.col("c0"))), outer(udf("c0"))]
    call = rng.choice(calls if "iterator" in kind else [*calls, udf(value=F.col("c0"))])
    rows = frame.where("id % 5 > 0") if rng.random() < 0.3 else frame
    shown = {"r": argument, "part": Shape("int"), **{f"c{i}": s for i, s in enumerate(shapes)}}
    try:
        assert len(on_both_paths(spark, lambda: rows.withColumn("r", call), shown)) >= 480
    finally:
        frame.unpersist()


@pytest.mark.parametrize(
    ("source", "nesting"), [("cache", None), ("parquet", None), ("orc", None), ("cache", "array")]
)
def test_every_type_goes_to_python_and_back(connect, tmp_path, source, nesting):
    spark = connect(options=TYPE_CONFS)
    leaves = [Shape(leaf) for leaf in LEAVES if leaf not in NOT_STORED[source]]
    shapes = [Shape(nesting, (leaf,)) if nesting else leaf for leaf in leaves]
    frame = stored(table(spark, shapes, 200, 0), source, tmp_path)
    schema = frame.schema
    returned = [i for i, shape in enumerate(shapes) if not shape.leaves() & NOT_RETURNED]
    results = {f"r{i}": echo("arrow", schema[f"c{i}"].dataType)(f"c{i}") for i in returned}
    shown = {f"c{i}": s for i, s in enumerate(shapes)} | {f"r{i}": shapes[i] for i in returned}
    try:
        rows = on_both_paths(spark, lambda: frame.withColumns(results), shown)
    finally:
        frame.unpersist()
    assert len(rows) == 200
    assert all(row[f"r{i}"] == row[f"c{i}"] for row in rows for i in returned)


def test_types_that_cannot_be_returned_still_arrive_alike(connect):
    spark = connect(options=TYPE_CONFS)

    @F.arrow_udf("string")
    def describe(values: pa.Array) -> pa.Array:
        return pa.array([f"{values.type} {value!r}" for value in values.to_pylist()])

    leaves = [Shape("calendar"), Shape("void"), Shape("varchar"), Shape("geometry")]
    shapes = [*leaves, Shape("struct", tuple(leaves)), *(Shape("array", (one,)) for one in leaves)]
    frame = table(spark, shapes, 200, 1).cache()
    results = {f"r{index}": describe(f"c{index}") for index in range(len(shapes))}
    shown = dict.fromkeys(results, Shape("string"))
    try:
        rows = on_both_paths(spark, lambda: frame.withColumns(results), shown)
    finally:
        frame.unpersist()
    assert any(b"MonthDayNano" in row["r0"] for row in rows)
