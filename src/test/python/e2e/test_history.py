"""The history has each query's names and output, counts outcomes, and is a table in SQL."""

import re
import uuid
from datetime import UTC, datetime

import grpc
import pytest
import requests
from harness import eventually
from probes import PREFIX
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from query_probes import await_query, queries_of, rpc_caller
from worker_probes import in_worker

TABLE = "hearth.system.queries"


def outcomes(server):
    metrics = requests.get(f"{server.admin_url}/q/metrics", timeout=20).text
    found = re.findall(r'^hearth_queries_total\{outcome="(\w+)"\} (\S+)', metrics, re.M)
    return {outcome: float(count) for outcome, count in found}


def test_queries_are_found_by_name_and_tag_and_are_counted(server, admin):
    name, before = f"nightly {uuid.uuid4()}", outcomes(server)
    spark = SparkSession.builder.remote(server.connect_url).appName(name).create()
    spark.sql("SELECT 1").collect()
    since = datetime.now(UTC).isoformat()
    spark.addTag("load")
    spark.addTag(name)
    with pytest.raises(PySparkException):
        spark.sql("SELECT nothing")
    spark.stop()

    def rest(path, **params):
        return admin("GET", path, params=params).json()

    with grpc.insecure_channel(f"127.0.0.1:{server.admin_port}") as channel:
        rpc = rpc_caller(channel)
        for find in (
            lambda **p: rest("/queries", **p),
            lambda **p: rpc(channel, "ListQueries", **p),
        ):
            failed, first = find(appName=name)["queries"]
            assert (failed["appName"], failed["tags"], first["tags"]) == (name, ["load", name], [])
            assert find(tag=name)["queries"] == [failed]
            assert find(tag=name, state="finished")["queries"] == []
        for usage in (rest("/usage", since=since), rpc(channel, "GetUsage", since=since)):
            assert [int(user["queries"]) for user in usage["users"]] == [1]
    assert before.keys() == {"finished", "failed", "cancelled"}
    assert outcomes(server)["failed"] == before["failed"] + 1


def test_a_query_keeps_the_last_lines_that_its_own_functions_printed(connect, admin):
    spark = connect(options={PREFIX + "KEY": "hunter2-hunter2"})
    in_worker(spark, lambda: print("first", "hunter2-hunter2"))
    await_query(admin, spark, lambda query: query.get("output") == "first ********")
    in_worker(spark, lambda: print(*range(3000), sep="\n"))
    admin("DELETE", f"/sessions/{spark.session_id}", params={"user": "ada"})

    last = await_query(admin, spark, lambda query: query.get("output", "").endswith("2998\n2999"))
    assert last["state"] == "finished" and len(last["output"]) <= 4096
    assert queries_of(admin, spark)[1]["output"] == "first ********"


def test_sql_gives_the_rows_of_the_admin_api(connect, admin):
    name = uuid.uuid4().hex
    spark, reader = connect(options={"spark.app.name": name}), connect("bob")
    spark.addTag("日本")
    with pytest.raises(PySparkException):
        spark.sql("SELECT nothing")
    (listed,) = queries_of(admin, spark)

    rows = reader.table(TABLE).where(F.col("appName") == name)
    (row,) = rows.withColumn("startTime", F.unix_millis("startTime")).collect()
    start = round(datetime.fromisoformat(listed["startTime"]).timestamp() * 1000)
    assert row.asDict() == {**listed, "startTime": start, "output": None}
    spark.range(1).collect()
    assert rows.where("startTime > now() - INTERVAL 1 HOUR").count() == 2


def test_a_value_that_is_set_after_a_query_is_overwritten_on_disk(server, spark, admin):
    value = uuid.uuid4().hex

    def on_disk():
        files = (server.data_dir / "history").iterdir()
        return any(value.encode() in file.read_bytes() for file in files)

    spark.sql(f"SELECT '{value}'").collect()
    assert eventually(on_disk, 10)
    spark.conf.set(PREFIX + "KEY", value)
    assert queries_of(admin, spark)[0]["text"] == "SELECT '********'"
    assert eventually(lambda: not on_disk(), 10)


@pytest.mark.extended
def test_a_stream_has_the_names_of_its_start_and_what_its_batches_print(connect, admin):
    spark = connect(options={"spark.app.name": "ticker"})
    spark.addTag("live")
    source = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 1).load()
    writer = source.writeStream.foreachBatch(lambda _, batch: print("hi", batch))
    stream = writer.trigger(processingTime="1 hour").start()

    query = await_query(
        admin, spark, lambda q: q["kind"] == "stream" and "hi 0" in q.get("output", "")
    )
    stream.stop()
    assert (query["appName"], query["tags"]) == ("ticker", ["live"])
