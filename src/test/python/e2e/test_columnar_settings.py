"""The operator and the cache on servers with a small heap, or with either turned off."""

from collections.abc import Iterator

import pyarrow as pa
import pytest
from harness import eventually
from pyspark import StorageLevel
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from random_tables import OPERATOR, plan

DEFAULT_CACHE = "org.apache.spark.sql.execution.columnar.DefaultCachedBatchSerializer"
HEAP_MIB = 600


def open_session(start_server, *confs, **options):
    server = start_server(*(part for conf in confs for part in ("--conf", conf)), **options)
    return server, SparkSession.builder.remote(server.connect_url).create()


def test_an_iterator_that_reads_a_partition_larger_than_the_heap(start_server, tmp_path):
    server, spark = open_session(
        start_server,
        f"spark.driver.memory={HEAP_MIB}m",
        "spark.io.encryption.enabled=true",
        "spark.authenticate=true",
        f"spark.sql.cache.serializer={DEFAULT_CACHE}",
    )
    assert spark.conf.get("spark.sql.cache.serializer") == DEFAULT_CACHE
    rows = 2 * HEAP_MIB * 1024
    wide = spark.range(0, rows, 1, 1).selectExpr("id", "concat(id, repeat('x', 1024)) AS s")
    wide.write.parquet(str(tmp_path / "t"))
    spark.conf.set("spark.sql.files.minPartitionNum", "1")
    spark.conf.set("spark.sql.files.maxPartitionBytes", "1t")

    @F.arrow_udf("long")
    def all_at_once(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        if everything := list(batches):
            yield pa.concat_arrays(everything)

    frame = spark.read.parquet(str(tmp_path / "t")).withColumn("r", all_at_once("id"))
    result = frame.withColumn("task", F.spark_partition_id()).selectExpr(
        "count_if(r = id AND s = concat(r, repeat('x', 1024)))", "max(task)"
    )
    assert OPERATOR in plan(result)
    assert tuple(result.first()) == (rows, 0)
    assert eventually(lambda: not list(server.data_dir.rglob("temp_local_*")), 5)
    spark.stop()
    server.stop()


def test_with_the_operator_and_the_cache_off(start_server, tmp_path):
    server, spark = open_session(
        start_server, "hearth.arrow.operator.enabled=false", "hearth.arrow.cache.enabled=false"
    )
    assert spark.conf.get("spark.sql.cache.serializer") == DEFAULT_CACHE
    spark.range(100).write.parquet(str(tmp_path / "t"))
    for frame in (spark.read.parquet(str(tmp_path / "t")), spark.range(100).cache()):
        result = frame.withColumn("r", F.udf(lambda x: x + 1, "long", useArrow=True)("id"))
        assert "ArrowEvalPython" in plan(result) and OPERATOR not in plan(result)
        assert sorted(map(tuple, result.collect())) == [(i, i + 1) for i in range(100)]
    spark.stop()
    server.stop()


@pytest.mark.extended
def test_the_cache_off_the_heap_under_strict_kryo(start_server):
    server, spark = open_session(
        start_server,
        "spark.serializer=org.apache.spark.serializer.KryoSerializer",
        "spark.kryo.registrationRequired=true",
        "spark.memory.offHeap.enabled=true",
        "spark.memory.offHeap.size=256m",
    )
    frame = spark.range(30_000).selectExpr("id", "string(id) AS s").persist(StorageLevel.OFF_HEAP)
    assert [frame.where("s = id").count() for _ in range(2)] == [30_000, 30_000]
    spark.stop()
    server.stop()
