"""A cached frame gives the rows of the uncached one, in bounded space and at every level."""

import random

import pytest
from pyspark import StorageLevel
from pyspark.sql import functions as F
from random_tables import LEAVES, OPERATOR, TYPE_CONFS, Shape, fetch, plan, random_shape, table

BATCH_SIZE = "spark.sql.inMemoryColumnarStorage.batchSize"
# Batches of four: all null, NaN beside small numbers, only NaN, and so on.
FILTERED = """SELECT * FROM VALUES
  (0, null, null, null), (1, null, null, null), (2, null, null, null), (3, null, null, null),
  (4, '1', 'ab', 1.5), (5, 'NaN', 'Ab', -2.25), (6, '2', 'ac', 0), (7, null, 'ab', null),
  (8, 'NaN', 'B', 1e20BD), (9, 'NaN', 'a', 2e20BD), (10, 'NaN', 'é', 3e20BD), (11, 'NaN', 'f', .01),
  (12, '-0.0', 'Z', -1e20BD), (13, '-Infinity', '', -0.01), (14, '-5', 'z', -1), (15, '-1', 'E', -7)
  AS t(id, d, s, n)"""
FILTERS = [
    *("d = double('NaN')", "d > 100", "d >= double('Infinity')", "d < 0", "d = 0", "isnan(d)"),
    *("f = float('NaN')", "f > float(100)", "d IS NULL", "d IS NOT NULL", "d <=> 1"),
    *("s = 'ab'", "s > 'a'", "s LIKE 'A%'", "s IN ('B', 'z')", "s = ''"),
    *("lcase = 'AB'", "lcase = 'b'", "lcase < 'B'", "startswith(lcase, 'A')"),
    *("icu = 'Ab'", "icu < 'f'", "icu > 'Z'", "startswith(icu, 'A')"),
    *("n = 1.5", "n > 1e20BD", "n < -1", "n IN (0.01, -7)", "n > 0 OR d IS NULL"),
]


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(n, marks=pytest.mark.extended) for n in range(2, 16))]
)
def test_a_random_table_comes_back_as_it_went_in(connect, seed):
    rng = random.Random(seed)
    compressed = {"spark.sql.inMemoryColumnarStorage.compressed": str(seed % 4 != 3)}
    spark = connect(options={**TYPE_CONFS, **compressed, BATCH_SIZE: str(rng.choice([9, 10000]))})
    shapes = [random_shape(rng, LEAVES) for _ in range(6)] if seed else [*map(Shape, LEAVES)]
    frame = table(spark, shapes, 300, seed)
    shown = {f"c{index}": shape for index, shape in enumerate(shapes)}
    some = dict(rng.sample(sorted(shown.items()), 2))
    expected = fetch(frame, shown)
    try:
        assert "InMemoryTableScan" in plan(frame.cache().select("id"))
        assert fetch(frame, shown) == expected
        assert fetch(frame, some) == [{key: row[key] for key in ("id", *some)} for row in expected]
    finally:
        frame.unpersist()


def test_filters_find_the_same_rows(connect):
    spark = connect(options={BATCH_SIZE: "4", "spark.sql.leafNodeDefaultParallelism": "1"})
    frame = spark.sql(FILTERED).selectExpr(
        *("id", "double(d) AS d", "float(d) AS f", "s", "cast(n AS decimal(38, 2)) AS n"),
        *("collate(s, 'UTF8_LCASE') AS lcase", "collate(s, 'UNICODE') AS icu"),
    )
    matches = frame.selectExpr("id", f"array({', '.join(FILTERS)})").collect()
    expected = {
        condition: [row[0] for row in matches if row[1][index]]
        for index, condition in enumerate(FILTERS)
    }
    frame.cache()
    try:
        found = {one: [row.id for row in frame.where(one).collect()] for one in FILTERS}
    finally:
        frame.unpersist()
    assert found == expected


def test_filters_find_strings_that_are_longer_than_a_batchs_bounds(connect):
    spark = connect(options={BATCH_SIZE: "2"})
    frame = spark.range(0, 4, 1, 1).selectExpr("id", "concat('a', repeat('é', 200), id) AS s")
    long, s = "a" + "é" * 200, F.col("s")
    filters = [s == long + "1", s > long + "2", s < long + "1", s.startswith(long + "2")]
    frame.cache()
    try:
        found = [[row.id for row in frame.where(one).collect()] for one in filters]
    finally:
        frame.unpersist()
    assert found == [[1], [3], [0], [2]]


def test_batches_outside_a_filter_are_not_decoded(connect):
    frame = connect(options={BATCH_SIZE: "100"}).range(0, 1000, 1, 1).cache()
    wanted = frame.where("id BETWEEN 250 AND 349")
    assert len(wanted.collect()) == 100
    frame.unpersist()
    (scan,) = (
        one for one in wanted.executionInfo.metrics._metrics if one.name == "InMemoryTableScan"
    )
    assert {metric.name: metric.value for metric in scan.metrics}["numOutputRows"] == 200


def test_values_that_arrow_cannot_hold(spark):
    frame = spark.range(3).selectExpr(
        "id",
        "make_interval(0, 0, 0, 0, 2000000000, 0, id) AS beyond_nanoseconds",
        "named_struct('a', id, 'a', -id) AS same_names",
        "cast(unhex(concat('ff0', id)) AS string) AS not_utf8",
    )
    shown = ["string(beyond_nanoseconds)", "string(same_names)", "hex(not_utf8)"]
    expected = frame.selectExpr(*shown).collect()
    passed = frame.cache().where(F.udf(lambda x: x >= 0, "boolean", useArrow=True)("id"))
    try:
        assert OPERATOR in plan(passed)
        assert frame.selectExpr(*shown).collect() == passed.selectExpr(*shown).collect() == expected
    finally:
        frame.unpersist()


@pytest.mark.parametrize(
    "level", ["MEMORY_ONLY", "MEMORY_AND_DISK_2", "MEMORY_AND_DISK_DESER", "DISK_ONLY", "OFF_HEAP"]
)
def test_every_storage_level(spark, level):
    frame = spark.range(30_000).selectExpr("id", "string(id) AS s")
    frame.persist(getattr(StorageLevel, level))
    number = F.udf(int, "long", useArrow=True)
    try:
        assert frame.count() == 30_000
        assert frame.where(number("s") == F.col("id")).count() == 30_000
    finally:
        frame.unpersist()
