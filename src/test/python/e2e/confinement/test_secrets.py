"""A named secret reaches the workers of those who may use it, and nothing else."""

import os
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import requests
from google.protobuf import descriptor_pool, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from harness import eventually
from probes import PREFIX, reader, seen
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from security.clients import audit_entries, bearer, outcome
from worker_probes import all_end, in_background, in_worker, worker_pid

from confinement.site import CONDITION, Site

FROM = "spark.hearth.python.envFrom."
FIRST, SECOND = "first-made-up-välue", "second-made-up-value"
INVALID = "INVALID_SPARK_CONFIG."
extended = pytest.mark.extended


class Person:
    """A user with a token, who calls the admin API."""

    def __init__(self, server, name, roles="user"):
        self.server, self.name, self.token = server, name, server.tokens.add(name, roles)

    def call(self, method, path, **options):
        url = f"{self.server.admin_url}/api/v1{path}"
        return requests.request(method, url, headers=bearer(self.token), timeout=20, **options)

    def put(self, name, value):
        return self.call("PUT", f"/secrets/{name}", json={"value": value}).status_code

    def delete(self, name):
        return self.call("DELETE", f"/secrets/{name}").status_code

    def owners(self):
        return {one["name"]: one["owner"] for one in self.call("GET", "/secrets").json()["secrets"]}


@pytest.fixture
def ada(server):
    return Person(server, "ada")


@pytest.fixture
def bob(server):
    return Person(server, "bob")


@pytest.fixture
def secret(ada):
    """The name of one of ada's, which holds FIRST."""
    name = f"key_{uuid.uuid4().hex[:8]}"
    assert ada.put(name, FIRST) == 204
    return name


def condition(action):
    with pytest.raises(PySparkException) as caught:
        action()
    assert FIRST not in str(caught.value)
    return caught.value.getCondition()


def fork_servers(admin, spark):
    """The pids of those that hold something of this session."""
    executors = admin("GET", "/workers").json()["executors"]
    servers = [one for executor in executors for one in executor["forkServers"]]
    return [one["pid"] for one in servers if spark.session_id in str(one)]


def test_a_rotation_reaches_the_next_query_and_a_deletion_refuses_it(spark, ada, secret):
    spark.conf.set(FROM + "API_KEY", secret)
    frame = spark.range(1).select(reader("API_KEY")("id"))
    assert frame.first()[0] == FIRST
    assert spark.conf.get(FROM + "API_KEY") == secret
    assert FIRST not in str(spark.conf.getAll)

    old = worker_pid(spark)
    assert ada.put(secret, SECOND) == 204
    assert all_end([old])
    assert frame.first()[0] == SECOND
    new = worker_pid(spark)

    assert ada.delete(secret) == 204
    assert all_end([new])
    assert condition(frame.first) == "SECRET_NOT_FOUND"
    assert spark.range(3).count() == 3


def test_another_user_has_only_what_is_granted(server, spark, connect, bob, secret):
    bobs = connect("bob")
    assert secret not in bob.owners()
    assert (bob.put(secret, SECOND), bob.delete(secret)) == (403, 404)
    assert condition(lambda: bobs.conf.set(FROM + "API_KEY", secret)) == CONDITION
    assert condition(lambda: bobs.sql(f"SET {FROM}API_KEY={secret}")) == CONDITION

    spark.sql(f"GRANT READ ON SECRET {secret} TO bob")
    assert bob.owners()[secret] == "ada"
    assert (bob.put(secret, SECOND), bob.delete(secret)) == (403, 403)
    bobs.sql(f"SET {FROM}API_KEY={secret}")
    assert seen(bobs, "API_KEY") == FIRST
    worker = worker_pid(bobs)

    spark.sql(f"REVOKE READ ON SECRET {secret} FROM bob")
    assert all_end([worker])
    assert condition(lambda: seen(bobs, "API_KEY")) == CONDITION
    assert bobs.range(3).count() == 3

    audited = [(e["who"], e["action"]) for e in audit_entries(server) if secret in e["target"]]
    assert {("ada", "PutSecret"), ("bob", "PUT"), ("bob", "DELETE")} <= set(audited)
    assert audited.count(("bob", "access")) == 3


def test_the_rules_for_variables_hold(spark, ada, secret):
    def refused(key, value):
        return condition(lambda: spark.conf.set(key, value)).removeprefix(INVALID)

    assert refused(FROM + "SPARK_KEY", secret) == "RESERVED_PYTHON_WORKER_ENV_VAR_NAME"
    assert refused(FROM + "A-B", secret) == "INVALID_PYTHON_WORKER_ENV_VAR_NAME"
    assert refused(FROM + "API_KEY", "no_such_secret") == "SECRET_NOT_FOUND"

    assert ada.put(secret, "x" * 65_536) == 204
    spark.conf.set(FROM + "ONE", secret)
    assert refused(FROM + "TWO", secret) == "PYTHON_WORKER_ENV_TOO_LARGE"
    assert refused(PREFIX + "ONE", "plain") == "PYTHON_WORKER_ENV_SET_TWICE"
    spark.sql(f"SET {PREFIX}ONE=plain")
    assert condition(lambda: seen(spark, "ONE")) == INVALID + "PYTHON_WORKER_ENV_SET_TWICE"


def test_bad_input_is_refused_and_changes_nothing(ada, secret):
    before = ada.call("GET", "/secrets").json()
    assert [ada.put(name, FIRST) for name in ("a b", "-a", "é", "a" * 129)] == [400] * 4
    assert [ada.put(secret, value) for value in ("a\0", "\ud800", None, [FIRST])] == [400] * 4
    assert ada.call("PUT", f"/secrets/{secret}", json={}).status_code == 400
    assert [ada.put(secret, "é" * count) for count in (32_769, 100_000)] == [413, 413]
    assert ada.call("GET", "/secrets").json() == before


def test_the_calls_over_grpc(server, ada, bob):
    service = "hearth.admin.v1.SecretService"
    with grpc.insecure_channel(f"127.0.0.1:{server.admin_port}") as channel:

        class AsOperator(grpc.StreamStreamClientInterceptor):
            def intercept_stream_stream(self, proceed, details, requests):
                metadata = tuple(bearer(server.operator).items())
                return proceed(details._replace(metadata=metadata), requests)

        described = ProtoReflectionDescriptorDatabase(grpc.intercept_channel(channel, AsOperator()))
        methods = descriptor_pool.DescriptorPool(described).FindServiceByName(service)

        def call(who, rpc, **fields):
            method = methods.methods_by_name[rpc]
            request = message_factory.GetMessageClass(method.input_type)(**fields)
            answer = channel.unary_unary(f"/{service}/{rpc}")(
                request.SerializeToString(), metadata=tuple(bearer(who.token).items()), timeout=20
            )
            return message_factory.GetMessageClass(method.output_type).FromString(answer)

        call(ada, "PutSecret", name="over.grpc", value=FIRST)
        refusal = outcome(lambda: call(bob, "PutSecret", name="over.grpc", value=SECOND))
        (listed,) = (one for one in call(ada, "ListSecrets").secrets if one.name == "over.grpc")
        call(ada, "DeleteSecret", name="over.grpc")

    assert (refusal, listed.owner) == ("PERMISSION_DENIED", "ada") and listed.update_time.seconds
    assert "over.grpc" not in ada.owners()
    audited = [entry for entry in audit_entries(server) if "over.grpc" in entry["target"]]
    assert [entry["result"].split(":")[0] for entry in audited] == ["created", "refused", "deleted"]
    assert "made-up" not in str(audited)


@extended
def test_no_fork_server_keeps_an_old_value_and_new_workers_are_reused(spark, ada, admin, secret):
    spark.conf.set("spark.hearth.python.preload", "json")
    spark.conf.set(FROM + "API_KEY", secret)
    assert seen(spark, "API_KEY") == FIRST
    old = eventually(lambda: fork_servers(admin, spark))

    assert ada.put(secret, SECOND) == 204
    assert seen(spark, "API_KEY") == SECOND
    assert all_end(old)
    assert eventually(lambda: worker_pid(spark) == worker_pid(spark), 10)


@extended
def test_a_running_query_keeps_its_value_and_shows_it_to_nobody(
    server, spark, ada, admin, secret, tmp_path
):
    def hold():
        import time

        print("the key is", os.environ["API_KEY"], flush=True)
        (tmp_path / "started").touch()
        while not (tmp_path / "go").exists():
            time.sleep(0.05)
        return os.getpid()

    def shown(what):
        return admin("GET", f"/sessions/{spark.session_id}/{what}", params={"user": "ada"})

    # The second stage starts after the rotation, from a new fork server with the old value.
    spark.conf.set("spark.hearth.python.preload", "json")
    spark.conf.set(FROM + "API_KEY", secret)
    first_stage = spark.range(0, 1, 1, 1).select(F.udf(hold, "long")().alias("pid")).repartition(2)
    running = in_background(first_stage.select("pid", reader("API_KEY")("pid")).collect)
    try:
        assert eventually((tmp_path / "started").exists, 30)
        assert ada.put(secret, SECOND) == 204
        environment = shown("environment").json()
    finally:
        (tmp_path / "go").touch()
    ((worker, value),) = running.result(30)

    assert value == FIRST and all_end([worker])
    assert eventually(lambda: not fork_servers(admin, spark), 10)
    assert environment["retained"] == []
    assert environment["variables"] == [
        {"name": "API_KEY", "sizeBytes": 7, "fingerprint": "", "secret": secret}
    ]
    assert eventually(lambda: "the key is ********" in shown("output").text, 10)
    assert FIRST not in server.output()

    admin("DELETE", f"/sessions/{spark.session_id}/environment", params={"user": "ada"})
    assert seen(spark, "API_KEY") is None


@extended
def test_grants_bind_only_confined_users(server, trusted, secret):
    trusted.conf.set(FROM + "API_KEY", secret)
    assert seen(trusted, "API_KEY") == FIRST
    operator = server.session("grace", "user,admin")
    assert condition(lambda: operator.conf.set(FROM + "API_KEY", secret)) == CONDITION


@extended
def test_of_two_who_race_for_a_name_one_gets_it_with_their_own_value(connect, ada, bob):
    names = [f"raced_{number}" for number in range(15)]
    with ThreadPoolExecutor(2) as threads:
        answers = {
            name: list(threads.map(lambda who, name=name: who.put(name, who.name), (ada, bob)))
            for name in names
        }
    assert all(sorted(pair) == [204, 403] for pair in answers.values())
    for place, who in enumerate((ada, bob)):
        won = [name for name in names if answers[name][place] == 204]
        assert {name for name in who.owners() if name in names} == set(won)
        spark = connect(who.name, {FROM + name: name for name in won})
        values = in_worker(spark, lambda won=won: [os.environ[name] for name in won])
        assert values == [who.name] * len(won)


@extended
@pytest.mark.timeout(300)
def test_secrets_outlive_a_kill_a_full_disk_and_a_wrong_key(tmp_path_factory):
    folder = tmp_path_factory.mktemp("restarted")
    site = Site(folder, "--conf=hearth.admin.visible-names=.*")
    try:
        ada = Person(site, "ada")
        adas, bobs, cleared = (site.session(who, "user") for who in ("ada", "bob", "ada"))
        assert ada.put("fx_key", FIRST) == 204
        adas.sql("GRANT READ ON SECRET fx_key TO bob")
        for spark in (adas, bobs, cleared):
            spark.conf.set(FROM + "API_KEY", "fx_key")
        adas.sql("REVOKE READ ON SECRET fx_key FROM bob")
        with site.full_disk():
            assert (ada.put("fx_key", SECOND), ada.put("other", SECOND)) == (500, 500)

        site.restart()
        path = f"/sessions/{cleared.session_id}/environment"
        Person(site, "grace", "admin").call("DELETE", path, params={"user": "ada"})
        assert cleared.conf.get(FROM + "API_KEY", None) is None
        assert ada.owners() == {"fx_key": "ada"}
        assert condition(lambda: seen(bobs, "API_KEY")) == CONDITION
        adas.sql("GRANT READ ON SECRET fx_key TO bob")
        assert seen(bobs, "API_KEY") == FIRST

        # Masked, although every variable's name is visible.
        in_worker(adas, lambda: print("the key is", os.environ["API_KEY"], flush=True))
        path = f"/sessions/{adas.session_id}/output?user=ada"
        assert eventually(lambda: "the key is ********" in ada.call("GET", path).text, 10)

        site.end(signal.SIGKILL)
        stored = (site.data_dir / name for name in ("secrets", "sessions", "rights"))
        for file in (file for one in stored for file in one.rglob("*") if file.is_file()):
            assert FIRST.encode() not in file.read_bytes(), file
        key = site.data_dir / "secrets" / "key"
        right = key.read_text()
        key.write_text("another key, which is long enough too")
        site.start()
        assert condition(lambda: seen(adas, "API_KEY")) == "SECRET_UNREADABLE"
        assert adas.range(3).count() == 3

        # The right key again, and the operator now names a key file.
        site.end(signal.SIGKILL)
        key.write_text(right)
        named = (site.data_dir / "sessions" / "key").rename(folder / "named-key")
        site.start(f"--conf=hearth.sessions.key-file={named}")
        key.unlink()
        assert seen(adas, "API_KEY") == FIRST
    finally:
        site.close()
