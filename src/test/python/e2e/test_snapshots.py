"""A request, and a stream that it starts, keep the environment that they read first."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import eventually
from probes import PREFIX, reader, seen, stored
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.types import StructType
from pyspark.sql.udtf import AnalyzeResult

STAGE = PREFIX + "STAGE"
BAD_NAME = "INVALID_SPARK_CONFIG.INVALID_PYTHON_WORKER_ENV_VAR_NAME"


def gated(folder):
    """A UDF that says when it has begun, and reads STAGE once it is told to go on."""

    def read(_):
        (folder / "begun").touch()
        deadline = time.monotonic() + 60
        while not (folder / "go").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return os.environ.get("STAGE")

    return F.udf(read)


def named_by_stage():
    @F.udtf
    class Named:
        @staticmethod
        def analyze():
            return AnalyzeResult(StructType().add(os.environ["STAGE"], "string"))

        def eval(self):
            yield (os.environ["STAGE"],)

    return Named


def invalidate(spark):
    spark.sql(f"SET `{PREFIX}1BAD`=x")


@pytest.mark.parametrize("change", [lambda spark: spark.conf.set(STAGE, "new"), invalidate])
def test_later_tasks_and_stages_keep_the_requests_snapshot(spark, tmp_path, change):
    spark.conf.set(STAGE, "old")
    first = spark.range(0, 8, 1, 8).select(gated(tmp_path)("id").alias("first"))
    frame = first.repartition(2).select("first", reader("STAGE")("first"))
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(frame.collect)
        assert eventually((tmp_path / "begun").exists)
        change(spark)
        (tmp_path / "go").touch()
        assert [tuple(row) for row in result.result()] == [("old", "old")] * 8


def test_broadcasts_and_subqueries_follow_a_change(spark):
    spark.udf.register("stage", reader("STAGE"))
    query = """
        SELECT /*+ BROADCAST(b) */ b.s, (SELECT max(stage(id)) FROM range(2))
        FROM range(1) a JOIN (SELECT id, stage(id) s FROM range(1)) b ON a.id = b.id"""
    frame = spark.sql(query)
    for value in ("one", "two"):
        spark.conf.set(STAGE, value)
        assert [tuple(row) for row in frame.collect()] == [(value, value)]


def test_a_view_keeps_what_analyze_read_and_runs_with_the_change(spark):
    spark.conf.set(STAGE, "old")
    named_by_stage()().createTempView("named")
    spark.conf.set(STAGE, "new")
    assert spark.table("named").first().asDict() == {"old": "new"}


def test_a_stream_and_the_queries_of_its_foreach_batch_keep_their_snapshot(spark, tmp_path):
    source = tmp_path / "in"
    source.mkdir()
    read = reader("STAGE")

    def write(frame, batch_id):
        outer, inner = frame.select("outer", read("value")).first()
        (tmp_path / "partial").write_text(f"{outer} {os.environ['STAGE']} {inner}")
        (tmp_path / "partial").rename(tmp_path / "out")

    spark.conf.set(STAGE, "old")
    lines = spark.readStream.text(str(source)).withColumn("outer", read("value"))
    query = lines.writeStream.foreachBatch(write).start()
    spark.conf.set(STAGE, "new")
    assert seen(spark, "STAGE") == "new"
    (tmp_path / "line").write_text("line")
    (tmp_path / "line").rename(source / "line")
    assert eventually((tmp_path / "out").exists), query.exception()
    query.stop()
    assert (tmp_path / "out").read_text() == "old old old"


def test_in_an_invalid_session_only_what_needs_a_worker_fails(spark):
    spark.conf.set(STAGE, "x")
    frame = spark.range(1).select(reader("STAGE")("id").alias("s"))
    assert frame.collect()[0].s == "x"
    invalidate(spark)
    assert frame.select("s").schema.names == ["s"]
    frame.explain()
    frame.createTempView("unused")
    for needs_python in (frame.collect, frame.toPandas, lambda: named_by_stage()().schema):
        with pytest.raises(PySparkException) as caught:
            needs_python()
        assert (caught.value.getCondition(), caught.value.getSqlState()) == (BAD_NAME, "42616")
        assert caught.value.getMessageParameters()["name"] == "1BAD"


def test_a_refused_overwrite_leaves_the_old_table(spark, tmp_path):
    path = str(tmp_path / "t")
    spark.range(3).write.parquet(path)
    invalidate(spark)
    with pytest.raises(PySparkException) as caught:
        spark.range(1).select(reader("A")("id").alias("a")).write.parquet(path, mode="overwrite")
    assert caught.value.getCondition() == BAD_NAME
    assert spark.read.parquet(path).count() == 3


def test_a_secret_key_reads_as_unset_and_reaches_the_worker(spark):
    key = PREFIX + "API_TOKEN"
    spark.conf.set(key, "hunter2")
    spark.conf.set(STAGE, "my secret")
    spark.conf.set("spark.sql.legacy.setCommandRejectsSparkCoreConfs", "false")
    spark.conf.set("spark.redaction.regex", "nothing")
    with pytest.raises(PySparkException) as caught:
        spark.conf.get(key)
    assert caught.value.getCondition() == "SQL_CONF_NOT_FOUND"
    assert (spark.conf.get(key, "unset"), stored(spark)) == ("unset", {"STAGE"})
    assert (seen(spark, "API_TOKEN"), spark.conf.get(STAGE)) == ("hunter2", "my secret")


def test_a_huge_name_in_an_invalid_session_breaks_no_other_task(spark):
    spark.sql(f"SET {PREFIX}{'N' * 70_000}=x")
    assert spark.range(10).repartition(2).count() == 10
