"""Parquet's pages give the rows that were written, whatever the writer chose."""

import random
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet
from pyspark.sql import functions as F
from random_tables import OPERATOR, TYPE_CONFS, plan

ROWS = 6000


def random_table(rng):
    """Each column has stretches of nulls, of one value, and of values of which some are null."""

    def column(value, data_type):
        values = []
        while len(values) < ROWS:
            count, distinct = rng.randint(1, 400), rng.choice([1, 5, 10**6])
            nulls = rng.choice([0, 0, 0.3, 1])
            numbers = (rng.randrange(distinct) for _ in range(count))
            values += [None if rng.random() < nulls else value(number) for number in numbers]
        return pa.array(values[:ROWS], data_type)

    def text(number):
        return f"é{number}" * (number % 4)

    return pa.table(
        {
            "id": range(ROWS),
            "same": ["one"] * ROWS,
            "none": pa.nulls(ROWS, pa.string()),
            "text": column(text, pa.string()),
            "bytes": column(lambda number: text(number).encode(), pa.binary()),
            "int": column(int, pa.int32()),
            "long": column(lambda number: -(number**3), pa.int64()),
            "double": column(lambda number: number / 4, pa.float64()),
            "decimal": column(Decimal, pa.decimal128(25, 2)),
            "texts": column(
                lambda number: [text(number), None][: number % 3], pa.list_(pa.string())
            ),
        }
    )


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(n, marks=pytest.mark.extended) for n in range(4, 12))]
)
def test_a_random_file_is_read_as_it_was_written(connect, tmp_path, seed):
    rng = random.Random(seed)
    table, file = random_table(rng), str(tmp_path / "t.parquet")
    parquet.write_table(
        table,
        file,
        data_page_version=["1.0", "2.0"][seed % 2],
        # A dictionary that outgrows its limit is followed by plain pages.
        dictionary_pagesize_limit=[2000, 1 << 20][seed // 2 % 2],
        compression=rng.choice(["none", "snappy", "zstd"]),
        data_page_size=rng.choice([200, 3000]),
        write_batch_size=rng.choice([37, 1024]),
        row_group_size=rng.choice([2500, ROWS]),
        write_page_index=True,
    )
    options = {
        "spark.sql.parquet.columnarReaderBatchSize": str(rng.choice([11, 4096])),
        "spark.sql.columnVector.offheap.enabled": str(rng.random() < 0.3),
    }
    frame = connect(options=options).read.parquet(file)
    rows = table.to_pylist()

    def read(query):
        assert "Batched: true" in plan(query)
        return query.toArrow().sort_by("id").to_pylist()

    assert read(frame) == rows
    # The page index lets the reader skip into the middle of the other columns' pages.
    assert read(frame.where("id BETWEEN 1111 AND 1300 OR id > 5555")) == [
        *rows[1111:1301],
        *rows[5556:],
    ]
    echoed = frame.withColumn("text", F.udf(lambda text: text, "string", useArrow=True)("text"))
    assert OPERATOR in plan(echoed)
    assert read(echoed) == rows


def test_geometries_are_read_from_plain_pages(connect, tmp_path):
    spark = connect(options=TYPE_CONFS)
    point = "unhex(concat('0101000000', lpad(hex(id), 12, '0'), 'F03F0000000000000040'))"
    points = spark.range(0, 500, 1, 1).selectExpr("id", f"st_geomfromwkb({point}) AS place")
    points.write.option("parquet.enable.dictionary", "false").parquet(str(tmp_path / "t"))
    stored = spark.read.parquet(str(tmp_path / "t"))

    assert "Batched: true" in plan(stored)
    assert stored.where(f"st_asbinary(place) = {point}").count() == 500
