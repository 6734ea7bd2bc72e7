"""Kept streams of confined users, through failures, replacements, revokes and restarts."""

import os
import signal
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import grpc
import pytest
from confinement.site import Site
from google.protobuf import descriptor_pool, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from harness import eventually
from packages.steps import PACKAGES
from probes import PREFIX
from pyspark.errors import PySparkException
from pyspark.ml.feature import StringIndexer
from pyspark.sql import functions as F
from pyspark.sql.connect.session import SparkSession as ConnectSession
from security.clients import bearer

from kept.feeds import Api, Feed, is_running

pytestmark = pytest.mark.extended
TIMEOUT = "spark.connect.session.manager.defaultSessionTimeout"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("server"))
    yield site
    site.close()


@pytest.fixture
def api(server):
    call = Api(server, server.operator)
    yield call
    for name, stream in call.streams().items():
        assert call("DELETE", f"/streams/{quote(name)}", user=stream["userId"]).status_code == 204
    call("DELETE", "/quotas")


@pytest.fixture
def ada(server, api):
    """PySpark's functions and models call the active session."""
    ConnectSession._active_session.session = spark = server.session("ada", "user")
    return spark


@pytest.fixture
def new_feed(server):
    return lambda user="ada": Feed(server.home(user), f"s{uuid.uuid4().hex[:8]}")


@pytest.fixture
def feed(new_feed):
    return new_feed()


def with_variable(frame, name):
    return frame.withColumn("seen", F.udf(lambda _: os.environ[name][::-1])("n"))


def gated(frame, gate, label):
    """A batch makes the file `gate.reached`, and then waits until the gate exists."""

    def wait(_):
        gate.with_suffix(".reached").touch()
        deadline = time.monotonic() + 60
        while not gate.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return label

    return frame.withColumn("code", F.udf(wait)("n"))


def test_a_replacement_waits_for_the_batch_and_a_bad_one_leaves_the_old(server, ada, feed, api):
    gate, deployer = feed.folder / "gate", server.session("ada", "user")
    old = feed.keep(gated(feed.read(ada), gate, "old"))
    feed.send()
    eventually(gate.with_suffix(".reached").exists)

    # These fail before the old one is touched, so they do not wait for its batch.
    with pytest.raises(PySparkException, match="UNRESOLVED_COLUMN"):
        feed.keep(feed.read(deployer).select("missing"))
    deployer.conf.set(PACKAGES, "unsent-1.0-py3-none-any.whl")
    with pytest.raises(PySparkException, match="PYTHON_ENVIRONMENT_UNAVAILABLE"):
        feed.keep(feed.read(deployer))
    deployer.conf.unset(PACKAGES)

    with ThreadPoolExecutor() as pool:
        given_up = pool.submit(feed.keep, gated(feed.read(deployer), gate, "given up"))
        with pytest.raises(TimeoutError):
            given_up.result(2)
        deployer.interruptAll()
        assert "OPERATION_CANCELED" in str(given_up.exception(30))
        replacing = pool.submit(feed.keep, gated(feed.read(deployer), gate, "new"))
        with pytest.raises(TimeoutError):
            replacing.result(2)
        gate.touch()
        new = replacing.result(60)
    assert old.awaitTermination(10) and new.id == old.id
    old.stop()
    feed.await_batch()

    # Only the checkpoint can tell that this one has a source too many.
    twice = feed.read(deployer).union(feed.read(deployer))
    with pytest.raises(PySparkException, match="sources"):
        feed.keep(gated(twice, gate, "bad"))
    feed.await_batch()
    assert feed.rows(ada) == [(0, "old"), (1, "new"), (2, "new")]
    assert eventually(lambda: new.lastProgress["batchId"] == 2) and new.isActive
    first = api.runs(feed.name)[0]
    assert first["state"] == "cancelled" and "to be replaced" in first["error"]
    new.stop()
    assert api.streams() == {} and api.runs(feed.name)[-1]["state"] == "finished"


def test_one_that_always_fails_backs_off_and_counts_towards_the_quota(server, ada, new_feed, api):
    feed, other, cure = new_feed(), new_feed(), server.home() / "cure"
    api("PATCH", "/quotas", {"maxStreamsPerUser": 1})
    ada.conf.set(PREFIX + "KEY", "a-made-up-key")

    def check(n):
        print("a printed line")
        if not cure.exists():
            raise ValueError("cannot use " + os.environ["KEY"])
        return n

    frame = feed.read(ada).select(F.udf(check, "long")("n").alias("n"))
    feed.keep(frame)
    query = feed.keep(frame)
    began = time.monotonic()
    feed.send()
    api.await_stream(feed.name, lambda stream: stream["restarts"] == 3)
    assert time.monotonic() - began > 1 + 2 + 4
    eventually(lambda: [run["state"] for run in api.runs(feed.name)].count("failed") == 4)
    eventually(lambda: query.status["message"].startswith("Waiting to start again, after"))

    stream = api.streams()[feed.name]
    assert stream["state"] == "retrying" and "ValueError: cannot use" in stream["error"]
    assert "a-made-up-key" not in stream["error"] and "a printed line" not in stream["error"]
    assert query.isActive and "ValueError" in str(query.exception())
    assert api.metrics()[f'hearth_stream_running{{name="{feed.name}",user="ada"}}'] == 0
    with pytest.raises(PySparkException, match="ValueError"):
        query.processAllAvailable()
    for keep in True, False:
        with pytest.raises(PySparkException, match="maxStreamsPerUser"):
            other.writer(other.read(ada)).option("hearth.keepRunning", keep).format("noop").start()
    hidden = api.runs(feed.name)[-1]["sessionId"]
    assert hidden in api("GET", "/sessions", variable="KEY").text
    eventually(lambda: hidden not in api("GET", "/workers").text, 5)

    cure.touch()
    assert "error" not in api.await_stream(feed.name, is_running)
    assert feed.rows(ada) == [(0,)] and query.exception() is None


def test_one_with_available_now_is_done_when_it_has_caught_up(ada, feed, api):
    feed.send(3)
    feed.read(ada).createOrReplaceTempView("arriving")
    ada.udf.register("twice", lambda n: 2 * n, "long")
    ada.createDataFrame([(1, "one")], "n long, word string").createOrReplaceTempView("words")
    frame = ada.sql("SELECT twice(n) AS n, word FROM arriving LEFT JOIN words USING (n)")
    query = feed.writer(frame).trigger(availableNow=True).start(str(feed.out))
    assert ada.streams.awaitAnyTermination(60) and query.awaitTermination(1)
    assert feed.rows(ada) == [(0, None), (2, "one"), (4, None)]
    assert query.lastProgress["batchId"] == 0 and api.streams() == {}
    assert [run["state"] for run in api.runs(feed.name)] == ["finished"]
    ada.streams.resetTerminated()
    assert not ada.streams.awaitAnyTermination(0.01)


def test_what_a_restart_would_lose_is_refused_at_once(ada, feed, api):
    numbers = ada.range(2).select(F.col("id").alias("n"))
    model = StringIndexer(inputCol="n", outputCol="index").fit(numbers)
    for frame in (
        model.transform(feed.read(ada)),
        feed.read(ada).join(numbers.localCheckpoint(), "n"),
    ):
        with pytest.raises(PySparkException, match="because a restart loses it"):
            feed.keep(frame)
    assert api.streams() == {}


def test_its_function_cannot_close_its_session_and_a_cancel_ends_it(ada, feed, api):
    def stop_spark(batch, _):
        batch.sparkSession.client.release_session()

    feed.writer(feed.read(ada)).foreachBatch(stop_spark).start()
    feed.send()
    failed = api.await_stream(feed.name, lambda stream: "error" in stream)
    assert "reserved for a kept stream" in failed["error"]

    query = feed.writer(feed.read(ada)).format("noop").start()
    api("POST", f"/queries/{api.runs(feed.name)[-1]['queryId']}/cancel")
    assert query.awaitTermination(20) and api.streams() == {}


def test_each_user_has_their_own_over_rest_and_grpc(server, ada, new_feed, api):
    grace = server.session("grace", "user")
    for spark, feed in (ada, new_feed()), (grace, new_feed("grace")):
        feed.writer(feed.read(spark)).queryName("same name?").format("noop").start()
    own, viewer = (Api(server, server.tokens.add("ada", role)) for role in ("user", "user,viewer"))
    assert [one["userId"] for one in own("GET", "/streams").json()["streams"]] == ["ada"]
    assert own("DELETE", "/streams/same name%3F", user="grace").status_code == 404
    assert viewer("DELETE", "/streams/same name%3F", user="grace").status_code == 403
    assert own("DELETE", "/streams/same name%3F").status_code == 204

    class Signed(grpc.StreamStreamClientInterceptor):
        def intercept_stream_stream(self, proceed, details, requests):
            return proceed(details._replace(metadata=tuple(bearer(api.token).items())), requests)

    with grpc.insecure_channel(f"127.0.0.1:{server.admin_port}") as plain:
        channel = grpc.intercept_channel(plain, Signed())
        pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
        service = pool.FindServiceByName("hearth.admin.v1.StreamService")

        def rpc(name, /, **fields):
            method = service.methods_by_name[name]
            request = message_factory.GetMessageClass(method.input_type)(**fields)
            call = channel.stream_stream(f"/{service.full_name}/{name}")
            (answer,) = call(iter([request.SerializeToString()]), timeout=30)
            return message_factory.GetMessageClass(method.output_type).FromString(answer)

        (listed,) = rpc("ListStreams").streams
        assert (listed.user_id, listed.name, listed.state) == ("grace", "same name?", "running")
        rpc("DeleteStream", user="grace", name="same name?")
    assert api.streams() == {}


def test_a_rotated_secret_restarts_it_at_the_end_of_a_batch(server, ada, feed, api):
    own, gate = Api(server, server.tokens.add("ada", "user")), feed.folder / "gate"
    own("PUT", "/secrets/rotating", {"value": "first-value"})
    ada.conf.set("spark.hearth.python.envFrom.KEY", "rotating")
    feed.keep(gated(with_variable(feed.read(ada), "KEY"), gate, "gated"))
    feed.send()
    eventually(gate.with_suffix(".reached").exists)
    own("PUT", "/secrets/rotating", {"value": "second-value"})
    gate.touch()
    api.await_stream(feed.name, lambda stream: stream["restarts"] == 1 and is_running(stream))
    own("PUT", "/secrets/unrelated", {"value": "third-value"})
    feed.await_batch()
    assert feed.rows(ada) == [(0, "first-value"[::-1], "gated"), (1, "second-value"[::-1], "gated")]
    first, _ = api.runs(feed.name)
    assert first["state"] == "cancelled" and "secrets had changed" in first["error"]

    own("DELETE", "/secrets/rotating")
    api.await_stream(feed.name, lambda stream: stream["restarts"] >= 2)
    feed.send()
    assert "rotating" in api.await_stream(feed.name, lambda stream: "error" in stream)["error"]
    own("PUT", "/secrets/rotating", {"value": "fourth-value"})
    eventually(lambda: feed.batches() == 3)
    assert feed.rows(ada)[-1] == (2, "fourth-value"[::-1], "gated")


def test_a_revoked_right_stops_it_until_it_is_granted_again(server, ada, feed, api):
    owner = server.session("grace", "user")
    owner.sql("CREATE TABLE landing (n long) USING parquet")
    owner.sql("INSERT INTO landing VALUES (1)")
    owner.sql("GRANT SELECT ON TABLE landing TO ada")
    feed.keep(ada.readStream.table("landing"))
    eventually(feed.batches)

    owner.sql("REVOKE SELECT ON TABLE landing FROM ada")
    owner.sql("INSERT INTO landing VALUES (2)")
    stream = api.await_stream(feed.name, lambda stream: stream["restarts"] >= 2)
    assert stream["state"] == "retrying" and "INSUFFICIENT_PERMISSIONS" in stream["error"]
    assert "landing" in stream["error"] and feed.rows(ada) == [(1,)]
    owner.sql("GRANT SELECT ON TABLE landing TO ada")
    eventually(lambda: feed.batches() == 2)
    assert feed.rows(ada) == [(1,), (2,)]


@pytest.mark.timeout(240)
def test_a_restart_keeps_them_as_confined_as_they_were(server, ada, new_feed, api):
    tess, secret = server.session("tess", "trusted"), server.secret_file

    def may_read(_):
        try:
            return bool(secret.read_text())
        except PermissionError:
            return False

    confined, trusted, stopped = new_feed(), new_feed("tess"), new_feed()
    probe = F.udf(may_read, "boolean")("n").alias("reads")
    query = confined.keep(confined.read(ada).select(probe))
    trusted.keep(trusted.read(tess).select(probe))
    stopped.keep(stopped.read(ada)).stop()

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(query.awaitTermination)
        eventually(lambda: "execution" in api("GET", "/queries", state="running").text)
        began = time.monotonic()
        server.end(signal.SIGTERM)
        assert time.monotonic() - began < 15
        server.start()  # PySpark may ask the server how to word the error.
        assert "SERVER_RESTARTED.QUERY_ENDED" in str(waiting.exception(60))
    assert query.isActive
    assert tess.range(1).select(F.col("id").alias("n")).select(probe).first().reads
    assert api.streams().keys() == {confined.name, trusted.name}

    server.end(signal.SIGKILL)
    maintenance = "--conf=spark.connect.session.manager.maintenanceInterval=1s"
    server.start(f"--conf={TIMEOUT}=3s", maintenance)
    eventually(lambda: all(map(is_running, api.streams().values())))
    idler = server.session("ada", "user")
    idler.conf.set(PREFIX + "IDLE", "yes")
    eventually(lambda: api("GET", "/sessions").json()["sessions"] == [])
    for feed in confined, trusted:
        feed.await_batch()
    assert [stream["restarts"] for stream in api.streams().values()] == [0, 0]
    reader = server.session("tess", "trusted")
    assert (confined.rows(reader), trusted.rows(reader)) == ([(False,)], [(True,)])
    drained = api.runs(confined.name)[0]
    assert (drained["state"], drained["error"]) == ("cancelled", "The server was shutting down.")


@pytest.mark.timeout(300)
def test_it_loses_trust_with_its_user_and_forgets_what_its_function_did(server, feed, api):
    tess = server.session("tess", "trusted")
    tess.sql("CREATE DATABASE IF NOT EXISTS elsewhere")
    seen, secret = feed.folder / "seen", server.secret_file

    def note(batch, _):
        database = batch.sparkSession.catalog.currentDatabase()
        batch.sparkSession.sql("USE elsewhere")
        try:
            trusted = bool(secret.read_text())
        except PermissionError:
            trusted = False
        seen.write_text(f"{database} {trusted}")

    tess.sql(f"GRANT ALL PRIVILEGES ON LOCATION '{feed.folder}' TO tess")
    feed.writer(feed.read(tess)).foreachBatch(note).start()
    feed.await_batch()
    assert seen.read_text() == "default True"
    tess.stop()
    server.sessions.remove(tess)
    lines = server.tokens.path.read_text().splitlines(keepends=True)
    server.tokens.path.write_text("".join(one for one in lines if not one.endswith(" tess\n")))
    server.restart(signal.SIGTERM)
    feed.await_batch()
    assert seen.read_text() == "default False"


def test_fifty_do_not_delay_readiness(server, new_feed, api):
    """Resuming them takes over 12 s, and one start differs from the next by a second or two."""

    def restart():
        server.end(signal.SIGKILL)
        began = time.monotonic()
        server.start()
        return time.monotonic() - began

    without = restart()
    spark = server.session("ada", "user")
    for _ in range(50):
        feed = new_feed()
        feed.writer(feed.read(spark)).format("noop").trigger(processingTime="1 hour").start()
    assert restart() < without + 5
    streams = api.streams().values()
    assert len(streams) == 50 and sum(stream["state"] == "running" for stream in streams) < 5
    eventually(lambda: all(map(is_running, api.streams().values())), 120, pause=0.5)


def test_a_server_that_stores_no_sessions_refuses(server, feed):
    server.end(signal.SIGKILL)
    server.start("--conf=hearth.sessions.durable=false")
    with pytest.raises(PySparkException, match="hearth.sessions.durable is false"):
        feed.keep(feed.read(server.session("ada", "user")))
