"""SQL sees the session's user, and the audit log has each write under that name."""

import json
import uuid

import pytest
from harness import eventually
from probes import PREFIX
from pyspark.errors import PySparkException
from pyspark.sql import functions as F


@pytest.fixture
def name(spark):
    """A new database."""
    database = f"d{uuid.uuid4().hex}"
    spark.sql(f"CREATE DATABASE {database}")
    yield database
    spark.sql(f"DROP DATABASE {database} CASCADE")


def audited(server, user):
    lines = map(json.loads, (server.data_dir / "audit.log").read_text().splitlines())
    return [
        (line["action"], line["target"], line["result"], *filter(None, [line.get("reason")]))
        for line in lines
        if line["who"] == user
    ]


def test_each_synonym_names_the_sessions_user(connect):
    query = "SELECT current_user(), current_user, user(), session_user(), (SELECT user)"
    for user in ("ada", "bob"):
        spark = connect(user)
        assert set(spark.sql(query).first()) == {user}
        clone = spark.cloneSession()
        assert set(clone.sql(query).first()) == {user}
        clone.client.release_session()


def test_a_view_and_cached_rows_name_whoever_reads(connect, name):
    ada, bob = connect("ada"), connect("bob")
    ada.sql(f"CREATE VIEW {name}.me AS SELECT current_user() AS who FROM range(1)")
    ada.sql(f"CACHE TABLE {name}.me")
    cached = ada.range(1).select(F.current_user()).cache()

    assert cached.first()[0] == ada.table(f"{name}.me").first()[0] == "ada"
    assert "InMemory" in cached._explain_string() and ada.catalog.isCached(f"{name}.me")
    assert bob.range(1).select(F.current_user()).first()[0] == "bob"
    assert bob.table(f"{name}.me").first()[0] == "bob"
    cached.unpersist()


def test_a_table_belongs_to_its_maker(connect, name):
    bob = connect("bob")
    bob.sql(f"CREATE TABLE {name}.a (id int)")
    bob.range(1).write.saveAsTable(f"{name}.b")
    bob.range(1).writeTo(f"{name}.c").create()
    for table in "abc":
        facts = connect("ada").sql(f"DESCRIBE EXTENDED {name}.{table}").collect()
        assert [row.data_type for row in facts if row.col_name == "Owner"] == ["bob"]


def test_a_database_belongs_to_its_maker_whoever_alters_it(connect, name):
    bob = connect("bob")
    bob.sql(f"CREATE DATABASE IF NOT EXISTS {name}")
    bob.sql(f"ALTER DATABASE {name} SET DBPROPERTIES (a = 'b')")
    assert dict(bob.sql(f"DESCRIBE DATABASE {name}").collect())["Owner"] == "ada"


def test_a_stream_runs_and_is_audited_as_its_user(server, connect, tmp_path):
    spark, out = connect("streamer"), str(tmp_path / "out")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/line.txt").write_text("a")
    writer = spark.readStream.text(str(tmp_path / "in")).select(F.user().alias("who")).writeStream
    stream = writer.trigger(availableNow=True).start(out, checkpointLocation=str(tmp_path / "c"))

    assert stream.awaitTermination(60)
    assert spark.read.parquet(out).collect() == [("streamer",)]
    eventually(lambda: len(audited(server, "streamer")) > 1)
    assert audited(server, "streamer") == [
        ("WriteStream", out, "started"),
        ("WriteStream", out, "stopped"),
    ]


def test_each_write_and_drop_is_one_line(server, connect, name, tmp_path):
    spark = connect("writer")
    rows, table, full = spark.range(1), f"{name}.t", f"spark_catalog.{name}.t"
    rows.write.saveAsTable(table)
    rows.write.mode("overwrite").saveAsTable(table)
    rows.write.insertInto(table)
    rows.writeTo(f"{table}2").create()
    spark.sql(f"FROM range(1) INSERT INTO {table} SELECT id INSERT INTO {table}2 SELECT id").show()
    spark.sql(f"EXECUTE IMMEDIATE 'TRUNCATE TABLE {table}'")
    rows.write.json(str(tmp_path / "a"))
    spark.sql(f"INSERT OVERWRITE DIRECTORY '{tmp_path}/b' USING csv SELECT 1")
    with pytest.raises(PySparkException):
        rows.write.json(str(tmp_path / "a"))
    with pytest.raises(PySparkException):
        spark.sql("INSERT INTO missing VALUES (1)")
    spark.sql(f"DROP TABLE {table}").collect()

    rows.createTempView("own")
    spark.sql("CACHE TABLE cached AS SELECT 1")
    spark.sql("DROP VIEW cached")
    spark.sql(f"EXPLAIN INSERT INTO {table}2 VALUES (1)").collect()
    rows.write.format("noop").mode("append").save()

    assert audited(server, "writer") == [
        *[("Write", full, "succeeded")] * 3,
        ("Write", f"{full}2", "succeeded"),
        ("Write", full, "succeeded"),
        ("Write", f"{full}2", "succeeded"),
        ("Truncate", full, "succeeded"),
        ("Write", f"file:{tmp_path}/a", "succeeded"),
        ("Write", f"{tmp_path}/b", "succeeded"),
        ("Write", f"file:{tmp_path}/a", "failed", "PATH_ALREADY_EXISTS"),
        ("Write", "missing", "failed", "TABLE_OR_VIEW_NOT_FOUND"),
        ("DropTable", full, "succeeded"),
    ]


def test_a_line_holds_no_secret(server, connect, tmp_path):
    spark = connect("careful")
    spark.conf.set(PREFIX + "KEY", "secret-value")
    spark.range(1).write.json(str(tmp_path / "secret-value"))
    with pytest.raises(PySparkException):
        spark.range(1).write.jdbc("jdbc:none:secret", "orders", properties={"password": "secret"})
    with pytest.raises(PySparkException):
        spark.sql("INSERT OVERWRITE DIRECTORY 'none://me:secret@b/c?sig=secret' USING csv SELECT 1")

    path, jdbc, url = lines = audited(server, "careful")
    assert str(tmp_path) in path[1] and jdbc[1] == "jdbc orders" and "@b/c" in url[1]
    assert "secret" not in str(lines).replace(str(tmp_path), "")
