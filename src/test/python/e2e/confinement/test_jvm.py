"""The JVM runs none of a confined user's code, and opens no path outside the home for that user."""

import json
import uuid
from urllib.parse import quote

import pytest
from file_probes import write, write_zip
from pyspark.errors import PySparkException
from security.clients import audit_entries

from confinement import ways
from confinement.site import CONDITION, SECRET, SECRET_SETTING, refusal

WAYS = {
    **{
        text: lambda spark, at, text=text: spark.sql(text.format(**at)).collect()
        for text in ways.STATEMENTS
    },
    **{
        f"set {key}": lambda spark, at, pair=(key, value): spark.conf.set(*pair)
        for key, value in ways.CONFS.items()
    },
    **ways.CALLS,
}


@pytest.fixture(scope="module")
def outside(server):
    """What the ways aim at."""
    spark, folder = server.session("tess", "trusted"), server.folder / "outside"
    spark.range(2).write.parquet(str(folder / "rows"))
    spark.range(2).write.format("delta").save(str(folder / "delta"))
    spark.sql("CREATE TABLE parts PARTITIONED BY (p) AS SELECT 1L AS id, 1 AS p")
    spark.sql("ALTER TABLE parts OWNER TO ada")
    (server.home() / "link").symlink_to(server.secret_file)
    yield {
        "file": str(server.secret_file),
        "rows": str(folder / "rows"),
        "delta": str(folder / "delta"),
        "home": str(server.home()),
        "link": str(server.home() / "link"),
        "warehouse": str(server.data_dir / "warehouse"),
        "table": "parts",
    }
    (server.home() / "link").unlink()
    spark.sql("DROP TABLE parts")


@pytest.fixture
def at(server, outside):
    name = f"n{uuid.uuid4().hex[:8]}"
    new = server.folder / "outside" / name
    return {**outside, "name": name, "new": str(new), "new path": new, "home path": server.home()}


@pytest.fixture(scope="module")
def ada(server):
    return server.session("ada", "user")


@pytest.mark.parametrize("way", WAYS)
def test_a_confined_user_is_refused(ada, at, way):
    refusal(lambda: WAYS[way](ada, at))
    assert not at["new path"].exists()


@pytest.mark.extended
@pytest.mark.parametrize("way", WAYS)
def test_a_trusted_user_is_not(trusted, at, way, monkeypatch):
    """Spark may fail it for reasons of its own, such as a class that does not exist."""
    # pyspark.ml saves and loads through this session.
    monkeypatch.setattr(trusted._active_session, "session", trusted)
    try:
        WAYS[way](trusted, at)
    except PySparkException as error:
        assert CONDITION not in str(error)


def test_a_trusted_user_reads_the_secrets(server, trusted):
    query = (
        f"SELECT value, {ways.REFLECT}, '${{env:AWS_SECRET_ACCESS_KEY}}', '${{{SECRET_SETTING}}}'"
        f" FROM text.`{server.secret_file}`"
    )
    assert trusted.sql(query).first() == (SECRET,) * 4


def test_no_jar_or_class_is_uploaded_and_no_file_copied_outside(server, ada, trusted, tmp_path):
    jar, file = write_zip(tmp_path, "empty.jar", {"a": ""}), write(tmp_path, "note.txt", "note")
    trusted.addArtifacts(jar)
    for upload in (
        lambda: ada.addArtifacts(jar),
        lambda: ada.copyFromLocalToFs(file, str(server.folder / "copied")),
    ):
        with pytest.raises(Exception, match=CONDITION):
            upload()


@pytest.mark.extended
def test_a_foreach_batch_function_calls_back_as_confined_as_its_session(ada, trusted, at):
    ways.in_foreach_batch(trusted, at)
    with pytest.raises(PySparkException, match=CONDITION):
        ways.in_foreach_batch(ada, at)


def test_the_servers_settings_read_as_unset(ada, trusted):
    for spark, visible in ((trusted, True), (ada, False)):
        listings = [
            spark.conf.getAll,
            spark.sql("SET").collect(),
            spark.conf.get(SECRET_SETTING, ""),
        ]
        assert [SECRET in str(one) for one in listings] == [visible] * 3
    assert ("spark.sql.shuffle.partitions", "2") in ada.sql("SET").collect()


def test_ordinary_confs_and_the_operators_extras_are_set(server, connect):
    spark = connect(options={"fs.made.up": "ignored", "spark.app.name": "mine"})
    spark.conf.set("my.app.colour", "red")
    spark.sql("SET size=3")
    assert spark.sql("SELECT '${my.app.colour}', ${size}").first() == ("red", 3)
    assert (spark.conf.get("fs.made.up", None), spark.conf.get("spark.app.name")) == (None, "mine")
    with pytest.raises(PySparkException, match="No suitable driver"):
        assert spark.read.jdbc("jdbc:made-up:", "t", properties={"fetchsize": "1"}).schema


def test_a_resource_profile_without_a_script_reaches_spark(spark):
    profile = {"executor_resources": {"cores": {"amount": 1, "discovery_script": ""}}}
    with pytest.raises(PySparkException, match="ResourceProfiles are only supported on"):
        ways.command(spark, create_resource_profile_command={"profile": profile})


def test_each_refusal_is_audited(server, connect):
    spark = connect("audrey")
    refusal(lambda: spark.read.text("/etc/passwd").schema)
    refusal(lambda: spark.sql("ADD JAR mine.jar"))
    lines = [one for one in audit_entries(server) if one["who"] == "audrey"]
    assert [(one["target"], one["result"]) for one in lines] == [
        ("use the path '/etc/passwd'", f"refused: {CONDITION}"),
        ("run AddJarsCommand", f"refused: {CONDITION}"),
    ], json.dumps(lines)


def test_relative_paths_lead_to_a_home_that_lasts(server, connect):
    spark = connect(quote("Ada Lovelace/..", safe=""))
    home = spark.conf.get("spark.hearth.home")
    assert home == f"{server.data_dir}/homes/adalovelace--d071dd04047f06387fac9cb5360657e5"
    spark.range(3).write.csv("out/numbers")
    spark.sql("CREATE TABLE mine (id int) USING csv LOCATION 'out/numbers'")
    spark.sql("RESET")

    for query in ("csv.`out/num*`", "csv.`${spark.hearth.home}/out/numbers`", "mine"):
        assert spark.sql(f"SELECT * FROM {query}").count() == 3
    spark.sql("GRANT SELECT ON TABLE mine TO bob")
    assert connect("bob").table("mine").count() == 3
    assert spark.table("mine").inputFiles()[0].startswith(f"file://{home}/out/numbers/")
    with pytest.raises(PySparkException, match="CANNOT_MODIFY_STATIC_CONFIG"):
        spark.conf.set("spark.hearth.home", "/")
    spark.sql("DROP TABLE mine")
