"""Cached rows outlast a change of the environment, and stay with the session that made them."""

import os
import uuid
from dataclasses import dataclass

import pytest
from probes import PREFIX, reader
from pyspark.sql import functions as F
from pyspark.sql.datasource import DataSource, DataSourceReader
from pyspark.sql.types import StructType
from pyspark.sql.udtf import AnalyzeResult

STAGE = PREFIX + "STAGE"


def from_udf(spark):
    return spark.range(0, 2, 1, 2).select(reader("STAGE")("id").alias("s"))


def from_data_source(spark):
    class Reader(DataSourceReader):
        def read(self, partition):
            yield (os.environ["STAGE"],)

    class Stages(DataSource):
        def schema(self):
            return "s string"

        def reader(self, schema):
            return Reader()

    spark.dataSource.register(Stages)
    return spark.read.format("Stages").load()


def from_analyzed_udtf(spark):
    @dataclass
    class Analyzed(AnalyzeResult):
        stage: str = ""

    @F.udtf
    class Stages:
        def __init__(self, analyzed):
            self.stage = analyzed.stage

        @staticmethod
        def analyze():
            return Analyzed(StructType().add("s", "string"), stage=os.environ["STAGE"])

        def eval(self):
            yield (self.stage,)

    return Stages()


def stages(frame):
    return {row.s for row in frame.collect()}


@pytest.mark.parametrize("make", [from_udf, from_data_source, from_analyzed_udtf])
def test_rows_outlast_a_change_until_unpersist(spark, make):
    spark.conf.set(STAGE, "old")
    frame = make(spark).cache()
    assert stages(frame) == {"old"}
    spark.conf.set(STAGE, "new")
    assert stages(frame) == stages(frame.filter(frame.s != "")) == {"old"}
    assert frame.storageLevel.useMemory
    frame.unpersist()
    assert stages(frame) == {"new"}
    spark.conf.set(STAGE, "old")
    assert not frame.storageLevel.useMemory


def test_a_late_partition_uses_the_snapshot_of_the_query_that_computes_it(spark):
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    spark.conf.set(STAGE, "old")
    frame = from_udf(spark).cache()
    assert frame.first().s == "old"
    spark.conf.set(STAGE, "new")
    assert [row.s for row in frame.collect()] == ["old", "new"]


@pytest.mark.parametrize("make", [from_udf, from_data_source])
def test_a_clone_does_not_get_its_parents_rows(spark, make):
    spark.conf.set(STAGE, "parent")
    make(spark).createTempView("v")
    assert stages(spark.table("v").cache()) == {"parent"}
    clone = spark.cloneSession()
    clone.conf.set(STAGE, "clone")
    assert stages(clone.table("v")) == {"clone"}


def test_each_session_caches_a_global_view_for_itself(connect):
    first, second, name = connect(), connect(), f"v{uuid.uuid4().hex}"
    first.conf.set(STAGE, "first")
    second.conf.set(STAGE, "second")
    from_udf(first).createGlobalTempView(name)
    mine, theirs = (session.table(f"global_temp.{name}") for session in (first, second))
    assert stages(mine.cache()) == {"first"}
    assert stages(theirs.cache()) == {"second"}
    for session in (first, second):
        session.conf.set(STAGE, "changed")
    assert stages(theirs) == {"second"}
    theirs.unpersist()
    assert (stages(mine), stages(theirs)) == ({"first"}, {"changed"})


def test_an_entry_that_another_session_refreshes_keeps_its_owner(connect, tmp_path):
    first, second, name = connect(), connect(), f"v{uuid.uuid4().hex}"
    path = str(tmp_path / "t")
    first.conf.set(STAGE, "first")
    second.conf.set(STAGE, "second")
    first.range(1).write.parquet(path)
    first.read.parquet(path).select(reader("STAGE")("id").alias("s")).createGlobalTempView(name)
    mine = first.table(f"global_temp.{name}").cache()
    assert stages(mine) == {"first"}
    second.range(1).write.parquet(path, mode="append")
    assert stages(second.table(f"global_temp.{name}")) == {"second"}
    assert (stages(mine), mine.storageLevel.useMemory) == ({"first"}, True)
    assert stages(second.table(f"global_temp.{name}")) == {"second"}


def test_rows_without_python_are_still_shared(connect):
    first, second = connect(), connect()
    frame = first.range(12_345).cache()
    assert second.range(12_345).storageLevel.useMemory
    frame.unpersist()
