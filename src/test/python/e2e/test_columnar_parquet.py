"""Parquet's pages give the rows that were written, whatever the writer chose."""

import random
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet
from pyspark.sql import functions as F
from random_tables import OPERATOR, TYPE_CONFS, plan

ROWS = 6000
SMALL_PAGES = {"data_page_size": 300, "write_batch_size": 50, "write_page_index": True}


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


def assert_read_as(frame, rows):
    """Reads all rows, and then a stretch that begins and ends in the middle of pages."""
    assert "Batched: true" in plan(frame)
    assert frame.toArrow().sort_by("id").to_pylist() == rows
    assert frame.where("id BETWEEN 333 AND 777").toArrow().to_pylist() == rows[333:778]


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_byte_stream_split_is_read_for_each_type_that_can_have_it(spark, tmp_path, version):
    numbers = [None if n % 7 == 0 or n > 800 else (n - 400) * 4099 for n in range(1000)]
    types = [pa.int32(), pa.int64(), pa.float32(), pa.float64()]
    types += [pa.decimal128(digits, 1) for digits in (9, 18, 30)]
    columns = {f"c{n}": pa.array(numbers, one) for n, one in enumerate(types)}
    lists = pa.array([[one, 1][: n % 3] for n, one in enumerate(numbers)], pa.list_(pa.float32()))
    table = pa.table({"id": range(1000), "lists": lists, **columns})
    file = str(tmp_path / "t.parquet")
    split = {"use_dictionary": False, "column_encoding": "BYTE_STREAM_SPLIT"}
    parquet.write_table(table, file, data_page_version=version, **split, **SMALL_PAGES)

    assert_read_as(spark.read.parquet(file), table.to_pylist())


def write_binary_decimals(file, digits):
    """PyArrow cannot write these, so it writes byte arrays, and the footer is edited."""
    numbers = [None if n % 7 == 0 else (-1) ** n * (10**digits - 1) // n for n in range(1000)]
    values = [
        one and one.to_bytes(one.bit_length() // 8 + 1, "big", signed=True) for one in numbers
    ]
    encodings = {
        one.lower(): one for one in ("PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY")
    }
    columns = {"few": values[:10] * 100, "many": values, **dict.fromkeys(encodings, values)}
    parquet.write_table(
        pa.table({"id": range(1000), **columns}),
        file,
        # The dictionary of "many" outgrows this limit, so plain pages follow.
        dictionary_pagesize_limit=500,
        use_dictionary=["few", "many"],
        column_encoding=encodings,
        write_statistics=["id"],
        store_schema=False,
        **SMALL_PAGES,
    )
    content = file.read_bytes()
    start = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    footer = content[start:-8]
    # In compact Thrift, after a column's name: converted_type DECIMAL, scale 2, and the precision.
    decimal = bytes([0x25, 5 * 2, 0x15, 2 * 2, 0x15, digits * 2])
    for name in columns:
        footer = footer.replace(name.encode() + b"\0", name.encode() + decimal + b"\0")
    file.write_bytes(content[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1")


@pytest.mark.parametrize("digits", [9, 18, 25])
def test_decimals_that_are_stored_as_byte_arrays_are_read(spark, tmp_path, digits):
    file = tmp_path / "t.parquet"
    write_binary_decimals(file, digits)
    table = parquet.read_table(file)
    names = table.column_names[1:]
    assert {table[name].type for name in names} == {pa.decimal128(digits, 2)}

    assert_read_as(spark.read.parquet(str(file)), table.to_pylist())
    wider = ", ".join(f"{name} decimal({digits + 2}, 3)" for name in names)
    assert_read_as(spark.read.schema(f"id long, {wider}").parquet(str(file)), table.to_pylist())


def test_geometries_are_read_from_plain_pages(connect, tmp_path):
    spark = connect(options=TYPE_CONFS)
    point = "unhex(concat('0101000000', lpad(hex(id), 12, '0'), 'F03F0000000000000040'))"
    points = spark.range(0, 500, 1, 1).selectExpr("id", f"st_geomfromwkb({point}) AS place")
    points.write.option("parquet.enable.dictionary", "false").parquet(str(tmp_path / "t"))
    stored = spark.read.parquet(str(tmp_path / "t"))

    assert "Batched: true" in plan(stored)
    assert stored.where(f"st_asbinary(place) = {point}").count() == 500
