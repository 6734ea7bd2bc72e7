"""A query's inputBytes are the bytes that its scans read."""

import pytest
from pyspark.sql import functions as F
from query_probes import await_query


@pytest.mark.parametrize(
    ("kind", "checksums"), [("parquet", True), ("parquet", False), ("orc", True)]
)
def test_a_scan_counts_the_columns_that_it_reads(spark, admin, tmp_path, kind, checksums):
    folder = tmp_path / "t"
    noise = spark.range(0, 200_000, 1, 2).selectExpr("xxhash64(id) a", "xxhash64(id, 1) b")
    noise.write.format(kind).save(str(folder))
    if not checksums:
        for file in folder.glob(".*.crc"):
            file.unlink()
    size = sum(file.stat().st_size for file in folder.glob("part-*"))

    spark.read.schema("a long, b long").format(kind).load(str(folder)).select(F.max("a")).collect()

    scan = await_query(
        admin, spark, lambda query: "max" in query["text"] and query["tasksDone"] > 2
    )
    assert scan["inputBytes"] == pytest.approx(size / 2, rel=0.1)
