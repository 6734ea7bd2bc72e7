"""On a heap of 512 MiB: queries that spill finish, and what sessions keep is bounded."""

import os
import re
import uuid

import grpc
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.connect.proto import base_pb2, base_pb2_grpc

from sharing.mistakes import PAGE, lacks_memory

pytestmark = pytest.mark.extended

HEAP_MIB, PAGE_BYTES = 512, 8000
ROWS = 200_000
assert 2.9 * HEAP_MIB < (ROWS * PAGE_BYTES) >> 20


@pytest.fixture(scope="module")
def server(start_server):
    confs = [f"spark.driver.memory={HEAP_MIB}m", "spark.sql.shuffle.partitions=2"]
    # Hashing gigabytes is work for the optimising compiler.
    return start_server(*(f"--conf={conf}" for conf in confs), env={"HEARTH_JAVA_OPTS": None})


@pytest.fixture
def pages(server, spark):
    """Three times the heap, in two partitions. In each, the key permutes the positions."""
    stops = server.output().count("Stopping")
    page = "repeat(repeat(md5(string(id)), 25), 10) AS page"
    yield spark.range(0, ROWS, 1, 2).selectExpr("id", f"id * 7919 % {ROWS // 2} AS key", page)
    assert server.output().count("Stopping") == stops


def test_a_sort_spills(pages):
    position = (F.monotonically_increasing_id() % (1 << 33)).alias("position")
    ordered = pages.sortWithinPartitions("key").select("*", position)
    checks = F.count_if(F.col("key") == F.col("position")), F.sum(F.octet_length("page"))
    assert tuple(ordered.select(*checks).first()) == (ROWS, ROWS * PAGE_BYTES)


def test_an_aggregate_spills(pages):
    groups = pages.groupBy("page").agg(F.sum("id").alias("total"))
    assert tuple(groups.select(F.count("*"), F.sum("total")).first()) == (ROWS, sum(range(ROWS)))


def register(spark, number, model):
    spark.udf.register(f"score{number}", lambda i: model[i], "int")


def configure(spark, number, model):
    spark.conf.set(f"model{number}", model.hex()[: len(model)])


def persist(spark, number, model):
    spark.range(1).select(F.udf(lambda i: model[i], "int")("id")).persist()


def view(spark, number, model):
    spark.range(1).select(F.udf(lambda i: model[i], "int")("id")).createTempView(f"view{number}")


def global_view(spark, number, model):
    frame = spark.range(1).select(F.udf(lambda i: model[i], "int")("id"))
    frame.createGlobalTempView(f"view{number}")


def test_all_that_a_session_keeps_counts_against_one_bound(spark):
    kinds = [register, persist, view, global_view]
    for keep in kinds:
        keep(spark, "small", os.urandom(3 << 20))
    with pytest.raises(PySparkException, match="no memory to keep this setting") as refusal:
        for settings in range(20):
            configure(spark, settings, os.urandom(10 << 20))
    kept = float(re.search(r"Your sessions keep ([\d.]+) MiB", str(refusal.value))[1])
    # A function and a session's view also keep the definition from which a restart restores them.
    assert 0 <= kept - 10 * settings - 3 * (len(kinds) + 2) < 3
    for keep in kinds:
        with lacks_memory():
            keep(spark, "large", os.urandom(24 << 20))

    assert spark.table("viewsmall").columns
    for number in range(settings):
        spark.conf.unset(f"model{number}")
    assert spark.catalog.dropGlobalTempView("viewsmall")
    global_view(spark, "large", os.urandom(24 << 20))


def test_a_stream_into_memory_stops_at_the_bound(spark):
    source = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 150).load()
    pages = source.selectExpr("value AS id").selectExpr(PAGE)
    stream = pages.writeStream.format("memory").queryName("pages").start()
    with pytest.raises(PySparkException, match="INSUFFICIENT_MEMORY"):
        stream.awaitTermination(40)


def test_the_views_of_a_streams_function_stop_at_the_bound(spark, tmp_path):
    def hoard(batch, _):
        for number in range(40):
            model = os.urandom(3 << 20)
            score = F.udf(lambda _, model=model: model[0], "int")
            batch.select(score("value")).createTempView(f"view{number}")

    (tmp_path / "1.txt").write_text("row")
    writer = spark.readStream.text(str(tmp_path)).writeStream.foreachBatch(hoard)
    with pytest.raises(PySparkException, match="no memory to keep this view"):
        writer.trigger(availableNow=True).start().awaitTermination(90)


def test_the_user_who_holds_the_most_is_refused_a_session_first(server):
    def open_session(user):
        request = base_pb2.ConfigRequest(session_id=str(uuid.uuid4()))
        request.user_context.user_id = user
        request.operation.get.keys.append("spark.app.name")
        service.Config(request, timeout=20)
        opened.append(request)

    opened = []
    with grpc.insecure_channel(f"127.0.0.1:{server.connect_port}") as channel:
        service = base_pb2_grpc.SparkConnectServiceStub(channel)
        with pytest.raises(grpc.RpcError) as refusal:
            for _ in range(3000):
                open_session("hoarder")
        assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert "no memory for another session" in refusal.value.details()
        assert len(opened) > 300
        open_session("newcomer")
        for one in opened:
            release = {"session_id": one.session_id, "user_context": one.user_context}
            service.ReleaseSession(base_pb2.ReleaseSessionRequest(**release), timeout=20)
        open_session("hoarder")
