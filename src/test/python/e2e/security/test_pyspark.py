"""Real PySpark over TLS."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import grpc
import pytest
from harness import eventually
from pyspark.errors import PySparkException
from pyspark.serializers import CloudPickleSerializer
from pyspark.sql.connect import proto
from pyspark.sql.connect.utils import get_python_ver
from pyspark.sql.functions import lit, udf
from pyspark.sql.streaming import StreamingQueryListener
from pyspark.sql.types import IntegerType

from .clients import audit_entries, bearer, folder_in_home, outcome
from .credentials import token_command

KEY = "spark.pythonWorkerEnv.API_KEY"


def test_the_url_that_the_token_command_prints_works_at_once(secured, clients, tokens):
    url = token_command(secured.server, "Zoë a;b", "user", "--expires", "1h")
    program = (
        "from pyspark.sql import SparkSession\n"
        "spark = SparkSession.builder.getOrCreate()\n"
        "spark.release_session_on_close = False\n"
        "print(spark.range(3).count(), spark.session_id)"
    )
    trust = {"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(secured.authority.file)}

    printed = subprocess.check_output(
        [sys.executable, "-c", program],
        env={**os.environ, **trust, "SPARK_REMOTE": url},
        timeout=90,
    )

    assert url.startswith(f"sc://localhost:{secured.server.connect_port}/;use_ssl=true;")
    count, session_id = printed.decode().split()
    listed = clients.http(
        "GET", "/api/v1/sessions", tokens.add("vi", "viewer"), params={"user": "Zoë a;b"}
    )
    assert count == "3"
    assert [one["sessionId"] for one in listed.json()["sessions"]] == [session_id]


def test_a_user_cannot_reach_another_users_session_by_stating_their_id(clients, tokens):
    ada = clients.spark(tokens.add("ada", "user"), user="anything")
    ada.conf.set(KEY, "hers")

    eve = clients.spark(tokens.add("eve", "user"), user="ada", session_id=ada.session_id)
    proxy = clients.spark(tokens.add("proxy", "gateway"), user="ada", session_id=ada.session_id)

    assert eve.conf.get(KEY, None) is None
    eve.conf.set(KEY, "overwritten")
    eve.stop()
    assert proxy.conf.get(KEY) == "hers"
    assert ada.range(1).select(udf(lambda: os.environ["API_KEY"])()).first()[0] == "hers"


def test_artifacts_and_a_compressed_plan_pass_with_the_user_replaced(clients, tokens, tmp_path):
    spark = clients.spark(tokens.add("ada", "user"), user="somebody-else")
    module = tmp_path / "shipped.py"
    module.write_text(f"ANSWER = 42\n# {os.urandom(100_000).hex()}\n")
    spark.addArtifacts(str(module), pyfile=True)
    spark.client._plan_compression_threshold = 1000
    spark.client._plan_compression_algorithm = "ZSTD"

    answer = udf(lambda: __import__("shipped").ANSWER, IntegerType())
    row = spark.range(1).select(answer(), lit("x" * 50_000)).first()

    assert tuple(row) == (42, "x" * 50_000)


@contextmanager
def running_query(spark):
    """A query that runs until the block ends, and whose result takes several calls to fetch."""
    folder = folder_in_home(spark)
    started, go = folder / "started", folder / "go"

    @udf
    def wait():
        started.touch()
        deadline = time.monotonic() + 60
        while not go.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return os.urandom(1_000_000).hex()

    with ThreadPoolExecutor(1) as pool:
        query = pool.submit(spark.range(0, 3, 1, 3).select(wait()).collect)
        try:
            assert eventually(started.exists)
            yield query
        finally:
            go.touch()


def test_a_running_query_outlives_its_tokens_expiry(clients, tokens):
    token = tokens.add("ada", "user")
    spark = clients.spark(token)

    with running_query(spark) as query:
        tokens.expire(token)
        for refused in (
            spark.range(1).collect,
            lambda: spark.conf.get(KEY, None),
            lambda: spark.conf.set("spark.sql.ansi.enabled", "false"),
        ):
            with pytest.raises(PySparkException, match="The token has expired"):
                refused()

    assert [len(row[0]) for row in query.result()] == [2_000_000] * 3


def test_an_expired_token_interrupts_and_closes_only_a_session_that_it_used(clients, tokens):
    token, viewer = tokens.add("tardy", "user"), tokens.add("vi", "viewer")
    spark, other = clients.spark(token), clients.spark(tokens.add("tardy", "user"))
    other.conf.set(KEY, "kept")

    with running_query(spark) as query:
        tokens.expire(token)
        assert len(spark.interruptAll()) == 1
        with pytest.raises(PySparkException, match="OPERATION_CANCELED"):
            query.result(30)
    spark.stop()

    unused = clients.spark(token, session_id=other.session_id)
    for refused in (unused.interruptAll, unused.client.release_session):
        with pytest.raises(PySparkException, match="The token has expired"):
            refused()
    listed = clients.http("GET", "/api/v1/sessions?user=tardy", viewer).json()["sessions"]
    assert [one["sessionId"] for one in listed] == [other.session_id]


def test_a_removed_token_stops_working_even_for_its_running_query(clients, tokens):
    token = tokens.add("ada", "user")
    spark = clients.spark(token)

    with running_query(spark) as query:
        tokens.remove(token)
        with pytest.raises(PySparkException, match="The token is not valid here"):
            spark.conf.get("spark.sql.ansi.enabled")
        with pytest.raises(PySparkException, match="The token is not valid here"):
            spark.interruptAll()

    with pytest.raises(PySparkException, match="The token is not valid here"):
        query.result()


def batch_workers_environment(spark):
    """Runs a foreachBatch function that calls back, and returns what it saw."""
    folder = folder_in_home(spark)
    report = folder / "report.json"
    (folder / "input").mkdir()
    (folder / "input" / "lines.txt").write_text("one\ntwo\n")

    def record(batch, _):
        seen = {"rows": batch.count(), "key": batch.sparkSession.conf.get(KEY)}
        report.write_text(json.dumps({**seen, "environment": dict(os.environ)}))

    stream = spark.readStream.text(str(folder / "input")).writeStream.foreachBatch(record)
    assert stream.trigger(availableNow=True).start().awaitTermination(90)
    return json.loads(report.read_text())


def test_foreach_batch_calls_back_with_a_credential_for_its_own_user(clients, tokens):
    token, bobs_token = tokens.add("ada;x=y", "user"), tokens.add("bob", "user")
    ada, bob = clients.spark(token), clients.spark(bobs_token)
    ada.conf.set(KEY, "hers")
    bob.conf.set(KEY, "his")

    seen = batch_workers_environment(ada)

    assert (seen["rows"], seen["key"]) == (2, "hers")
    credential = seen["environment"].pop("SPARK_CONNECT_AUTHENTICATE_TOKEN")
    for secret in (credential, *tokens.issued):
        assert secret not in json.dumps(seen["environment"])
        assert secret not in str(ada.conf.getAll)
        assert secret not in clients.server.output()

    def read(channel, token, user, session):
        request = proto.ConfigRequest(
            session_id=session.session_id,
            user_context={"user_id": user},
            operation={"get_option": {"keys": [KEY]}},
        )
        stub = proto.SparkConnectServiceStub(channel)
        return (
            stub.Config(request, metadata=tuple(bearer(token).items()), timeout=30).pairs[0].value
        )

    port = urlsplit(seen["environment"]["SPARK_CONNECT_LOCAL_URL"]).port
    with grpc.insecure_channel(f"127.0.0.1:{port}") as callback:
        assert read(callback, credential, "ada;x=y", ada) == "hers"
        assert read(callback, credential, "bob", bob) == ""
        for refused in (
            lambda: read(callback, None, "bob", bob),
            lambda: read(callback, bobs_token, "bob", bob),
            lambda: read(clients.connect_channel, credential, "ada;x=y", ada),
        ):
            assert outcome(refused) == "UNAUTHENTICATED"
        assert clients.http("GET", "/api/v1/limits", credential).status_code == 401

        ada.stop()
        assert outcome(lambda: read(callback, credential, "bob", bob)) == "UNAUTHENTICATED"


def test_a_server_side_listener_calls_back_as_its_own_user(clients, tokens):
    spark = clients.spark(tokens.add("ada", "user"))
    spark.conf.set(KEY, "hers")
    report = folder_in_home(spark) / "report"

    class Listener(StreamingQueryListener):
        def onQueryStarted(self, event):
            report.write_text(self.spark.conf.get(KEY))

        def onQueryProgress(self, event):
            pass

        def onQueryTerminated(self, event):
            pass

    # PySpark 4 runs listeners in the client, so this is sent as a 3.5 client sends it.
    code = {"command": CloudPickleSerializer().dumps(Listener()), "python_ver": get_python_ver()}
    command = {"add_listener": {"id": "reporter", "python_listener_payload": code}}
    spark.client.execute_command(proto.Command(streaming_query_manager_command=command))
    spark.readStream.format("rate").load().writeStream.format("noop").start().stop()

    assert eventually(lambda: report.exists() and report.read_text()) == "hers"


def test_even_a_trusted_session_is_given_no_token(secured, clients, tokens):
    signed = secured.provider.token("ada", "hearth-trusted")
    for token in (tokens.add("ada", "trusted"), signed):
        spark = clients.spark(token)
        worker = spark.range(1).select(udf(lambda: json.dumps(dict(os.environ)))()).first()[0]
        visible = [
            worker,
            spark.conf.getAll,
            spark.conf.get("spark.connect.authenticate.token", None),
            spark.sql("SET").collect(),
            spark.sql("SET -v").collect(),
            spark.sql("SELECT '${env:SPARK_CONNECT_AUTHENTICATE_TOKEN}'").collect(),
        ]

        assert "spark.app.name" in visible[1] and "PATH" in worker
        assert "AUTHENTICATE_TOKEN" not in worker and "HEARTH_AUTH" not in worker
        assert visible[2] is None
        for secret in (signed, *tokens.issued):
            assert secret not in repr(visible)


def test_a_refused_write_is_audited_without_its_value(secured, clients, tokens):
    spark = clients.spark(tokens.add("ada", "user"))

    with pytest.raises(PySparkException):
        spark.conf.set("spark.pythonWorkerEnv.SPARK_HOME", "s3cret-value")

    entries = audit_entries(secured.server)
    assert (entries[-1]["who"], entries[-1]["target"]) == ("ada", f"session {spark.session_id}")
    assert entries[-1]["result"].endswith("RESERVED_PYTHON_WORKER_ENV_VAR_NAME")
    assert "s3cret-value" not in str(entries)
