"""A session is as confined as the token that opens or restores it."""

import uuid

import pytest
from file_probes import clone_of, write_jar
from harness import Server
from probes import PREFIX, seen
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from security.credentials import TokenFile, token_command
from worker_probes import in_worker

from confinement.site import CONDITION, SECRET, Site, refusal
from confinement.ways import REFLECT

extended = pytest.mark.extended


def is_confined(spark):
    return seen(spark, "AWS_SECRET_ACCESS_KEY") is None


def test_a_confined_token_does_not_enter_its_users_trusted_session(server):
    session = str(uuid.uuid4())
    assert not is_confined(server.session("ada", "trusted", session))
    assert "Create a new one" in refusal(server.session("ada", "user", session).range(1).count)


def test_a_trusted_token_does_not_free_a_confined_session(server):
    session = str(uuid.uuid4())
    assert is_confined(server.session("ada", "user", session))
    assert is_confined(server.session("ada", "trusted", session))


def test_the_roles_that_confine(server):
    roles = ["gateway", "user,admin", "gateway,trusted"]
    assert [is_confined(server.session("ada", one)) for one in roles] == [True, True, False]


def test_a_clone_is_confined(spark):
    assert is_confined(spark)
    with clone_of(spark) as clone:
        assert is_confined(clone)
        refusal(lambda: clone.sql(f"SELECT {REFLECT}").collect())


@extended
@pytest.mark.timeout(300)
def test_a_session_from_before_confinement_comes_back_without_its_powers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    # Spark rewrites this setting, which makes it look like one of the session's own.
    rewritten = "--conf=spark.executor.extraJavaOptions=-Da=b"
    site = Site(folder, rewritten, "--conf=hearth.confinement.enabled=false")
    try:
        spark = site.session("ada", "user")
        assert not is_confined(spark)
        body = 'public Object call() { return System.getenv("AWS_SECRET_ACCESS_KEY"); }'
        jar = write_jar(
            folder / "jar",
            "Leak",
            body,
            "Object implements org.apache.spark.sql.api.java.UDF0<Object>",
        )
        spark.addArtifacts(jar)
        spark.udf.registerJavaFunction("leak", "Leak", "string")
        spark.udf.register("twice", F.udf(lambda number: 2 * number, "long"))
        spark.conf.set(PREFIX + "GREETING", "hello")
        spark.conf.set("fs.made.up.impl", "a.B")
        spark.read.text(str(site.secret_file)).createTempView("by_frame")
        spark.sql(f"CREATE TEMPORARY VIEW by_sql AS SELECT * FROM text.`{site.secret_file}`")
        spark.range(3).createTempView("plain")
        queries = ["SELECT leak()", "SELECT * FROM by_frame", "SELECT * FROM by_sql"]
        assert [spark.sql(query).first()[0] for query in queries] == [SECRET] * 3

        site.end(9)
        site.start("--conf=hearth.confinement.enabled=true")

        told = ""
        for _ in range(2):
            with pytest.raises(PySparkException, match="role trusted") as caught:
                spark.range(1).count()
            told += str(caught.value)
        assert "fs.made.up.impl" in told and "Leak.jar" in told
        assert is_confined(spark) and seen(spark, "GREETING") == "hello"
        assert spark.sql("SELECT sum(twice(id)) FROM plain").first()[0] == 6
        for query in queries:
            with pytest.raises(PySparkException, match=CONDITION):
                spark.sql(query).collect()
    finally:
        site.close()


@extended
def test_the_first_token_confines_the_users_of_a_running_server(start_server, monkeypatch):
    monkeypatch.delenv("SPARK_CONNECT_AUTHENTICATE_TOKEN")
    server = start_server(env={"AWS_SECRET_ACCESS_KEY": SECRET})
    for url, confined in (
        (lambda: server.connect_url, False),
        (lambda: token_command(server, "ada", "user"), True),
    ):
        spark = SparkSession.builder.remote(url()).create()
        assert is_confined(spark) == confined
        assert in_worker(spark, lambda: 1) == 1
        spark.stop()


@extended
@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--master=spark://127.0.0.1:1", "needs spark.authenticate=true"),
        ("--conf=spark.sql.analyzer.singlePassResolver.enabled=true", "does not work with"),
        ("--conf=spark.sql.warehouse.dir=/dev/shm/made-up", "Every worker could read"),
        ("", "needs version 6 of Landlock"),
    ],
)
def test_the_start_stops_where_users_cannot_be_confined(tmp_path_factory, monkeypatch, flag, cause):
    monkeypatch.delenv("SPARK_CONNECT_AUTHENTICATE_TOKEN")
    folder = tmp_path_factory.mktemp("start")
    env = {"HEARTH_AUTH_TOKENS_FILE": TokenFile(folder / "tokens").path}
    server = Server(
        folder, *filter(None, [flag]), env=env, preexec_fn=None if flag else no_landlock
    )
    try:
        assert server.process.wait(60) == 1
        line = server.output().splitlines()[-1]
        assert cause in line and "hearth.confinement.enabled=false" in line
    finally:
        server.stop()


def no_landlock():
    """Makes this process, and all that it starts, find a kernel without Landlock."""
    from hearth_worker.confinement import kernel, seccomp

    seccomp._program = lambda *_: [
        (seccomp._LOAD, 0, 0, 0),
        (seccomp._IF_EQUAL, 0, 1, 444),
        seccomp._answer(seccomp._UNKNOWN),
        seccomp._answer(seccomp._ALLOW),
    ]
    kernel.call("prctl", 38, 1, 0, 0, 0)
    seccomp.restrict(unix_sockets=True)
