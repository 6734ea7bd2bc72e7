"""A client that calls while the server stops or starts is held, or told when to come back."""

import socket
import uuid

import grpc
import pytest
from harness import QUICK_JVM, READY, eventually
from pyspark.sql import SparkSession
from pyspark.sql.connect import proto
from pyspark.sql.connect.client.retries import extract_retry_delay

pytestmark = pytest.mark.extended

SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def channel_once_bound(server):
    def accepts():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(server.connect_port))) == 0

    eventually(accepts)
    return grpc.insecure_channel(f"127.0.0.1:{server.connect_port}")


def call(channel):
    """The first call of a new session, which nothing retries."""
    request = proto.ConfigRequest(session_id=str(uuid.uuid4()))
    request.operation.get.keys.append("spark.app.name")
    return proto.SparkConnectServiceStub(channel).Config.future(request, timeout=100)


def health(channel):
    return channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=60)


def test_a_call_is_held_through_the_start_and_advised_during_the_stop(start_server):
    server = start_server(wait=False)
    with channel_once_bound(server) as channel:
        held = call(channel)
        assert health(channel) == NOT_SERVING
        assert not held.done() and READY not in server.output()

        assert held.result().pairs[0].value == "Hearth"
        server.wait_until_ready()
        assert health(channel) == SERVING

        server.process.terminate()
        refusal = eventually(lambda: call(channel).exception())
        assert refusal.code() == grpc.StatusCode.UNAVAILABLE
        assert "shutting down" in refusal.details()
        assert 1000 < extract_retry_delay(refusal) <= 10_000
    assert server.process.wait(30) == 0


def test_the_metastore_opens_while_a_client_waits(start_server, tmp_path):
    first = start_server()
    spark = SparkSession.builder.remote(first.connect_url).create()
    spark.sql("CREATE TABLE kept (id int)")
    spark.stop()
    assert first.stop() == 0

    loaded = tmp_path / "classes.txt"
    java = f"{QUICK_JVM} -Xlog:class+load:file={loaded}::filecount=0"
    env = {"HEARTH_DATA_DIR": first.data_dir, "HEARTH_JAVA_OPTS": java}
    second = start_server(wait=False, env=env)
    with channel_once_bound(second) as channel:
        call(channel).result()
    eventually(lambda: "hive.metastore.api.Table " in loaded.read_text())
    spark = SparkSession.builder.remote(second.connect_url).create()
    assert spark.table("kept").columns == ["id"]
    spark.stop()
    assert second.stop() == 0


def test_a_start_that_fails_lets_its_calls_go(start_server):
    server = start_server("--master", "nonsense", wait=False)
    with channel_once_bound(server) as channel:
        assert call(channel).exception().code() == grpc.StatusCode.UNAVAILABLE
    assert server.process.wait(30) != 0


def test_a_busy_port_is_named_with_its_variable(start_server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        server = start_server(wait=False, env={"HEARTH_CONNECT_PORT": port})
        assert server.process.wait(60) != 0
    (line,) = server.output().splitlines()
    assert str(port) in line and "HEARTH_CONNECT_PORT" in line
