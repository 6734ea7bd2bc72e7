"""SIGTERM lets work finish and loses nothing, and the next server carries on."""

import contextlib
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
import pytest
import requests
from harness import eventually
from probes import PREFIX
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.connect import proto

SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


@pytest.fixture
def open_session(request):
    def create(server):
        session = SparkSession.builder.remote(server.connect_url).create()
        # The client would otherwise retry a stopped server for ten minutes.
        session.client.set_retry_policies([])
        request.addfinalizer(session.stop)
        return session

    return create


def held(folder, name):
    """A UDF that says when it has begun, and returns its argument once it is told to go on."""

    def wait(value):
        (folder / name).touch()
        deadline = time.monotonic() + 90
        while not (folder / "go").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return value

    return F.udf(wait, useArrow=True)


def copy_lines(spark, folder):
    lines = spark.readStream.option("maxFilesPerTrigger", 1).text(str(folder / "in"))
    writer = lines.select(held(folder, "in batch")("value").alias("line")).writeStream
    return writer.option("checkpointLocation", str(folder / "checkpoint")).format("parquet")


def status_for_a_new_session(server):
    request = proto.ConfigRequest(session_id=str(uuid.uuid4()))
    request.operation.get_all.SetInParent()
    with grpc.insecure_channel(f"127.0.0.1:{server.connect_port}") as channel:
        try:
            proto.SparkConnectServiceStub(channel).Config(request, timeout=20)
        except grpc.RpcError as error:
            return error.code(), error.details()
    return grpc.StatusCode.OK, ""


def get(server, path):
    return requests.get(server.admin_url + path, timeout=20).status_code


@pytest.mark.extended
@pytest.mark.timeout(240)
def test_a_drain_a_restart_and_a_query_that_outlasts_the_grace(
    start_server, open_session, tmp_path
):
    (tmp_path / "in").mkdir()
    for index in range(3):
        (tmp_path / "in" / f"{index}.txt").write_text(str(index))
    out = str(tmp_path / "out")
    old = start_server("--master", "local[2]")
    spark = open_session(old)
    spark.conf.set(PREFIX + "A", "set")
    copy_lines(spark, tmp_path).start(out)
    spark.readStream.format("rate").load().writeStream.format("noop").trigger(
        processingTime="1 hour"
    ).start()

    with (
        grpc.insecure_channel(f"127.0.0.1:{old.connect_port}") as channel,
        ThreadPoolExecutor(1) as pool,
    ):
        frame = spark.range(0, 1, 1, 1).select(held(tmp_path, "in query")(F.lit("done")))
        running = pool.submit(frame.collect)
        assert eventually(lambda: all((tmp_path / n).exists() for n in ("in query", "in batch")))
        workers = old.descendants()
        health = channel.unary_stream("/grpc.health.v1.Health/Watch")(b"", timeout=90)
        assert next(health) == SERVING
        old.process.terminate()
        assert next(health) == NOT_SERVING
        assert channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=20) == NOT_SERVING
        assert eventually(lambda: get(old, "/q/health/ready") == 503)
        assert (get(old, "/q/health/live"), get(old, "/api/v1/sessions")) == (200, 200)
        code, details = status_for_a_new_session(old)
        assert code == grpc.StatusCode.UNAVAILABLE and "shutting down" in details
        (tmp_path / "go").touch()
        assert running.result()[0][0] == "done"
        assert old.process.wait(25) == 0
    assert "grace period is over" not in old.output()
    assert workers and not [
        one for one in psutil.wait_procs(workers, 5)[1] if one.status() != psutil.STATUS_ZOMBIE
    ]
    for log in ("offsets", "commits"):
        assert [path.name for path in (tmp_path / "checkpoint" / log).glob("[0-9]*")] == ["0"]

    same = {key: old.env[key] for key in ("HEARTH_CONNECT_PORT", "HEARTH_DATA_DIR")}
    new = start_server("--conf", "hearth.shutdown.grace=1s", env=same)

    def variable_of_the_old_client():
        with contextlib.suppress(PySparkException):  # Until its channel has connected again.
            return spark.conf.get(PREFIX + "A")

    assert eventually(variable_of_the_old_client) == "set"

    spark.stop()
    assert requests.get(f"{new.admin_url}/api/v1/sessions", timeout=20).json()["sessions"] == []
    fresh = open_session(new)
    assert copy_lines(fresh, tmp_path).trigger(availableNow=True).start(out).awaitTermination(60)
    assert sorted(row.line for row in fresh.read.parquet(out).collect()) == ["0", "1", "2"]

    (tmp_path / "go").unlink()
    with ThreadPoolExecutor(1) as pool:
        stuck = pool.submit(fresh.range(1).select(held(tmp_path, "stuck")("id")).collect)
        assert eventually((tmp_path / "stuck").exists)
        assert new.stop(20) == 0
        assert stuck.exception(20).getCondition().startswith("SERVER_RESTARTED.")
    assert "grace period is over" in new.output()
