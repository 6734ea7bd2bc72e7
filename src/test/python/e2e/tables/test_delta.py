"""With --delta and no other setting, Delta is the default format and knows each user."""

import contextlib
import os

import pytest
from harness import ROOT
from probes import PREFIX
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from tables.targets import failing
from tables.test_pipelines import test_a_failed_refresh_keeps_rows_and_columns  # noqa: F401
from tables.test_users import audited

pytestmark = [pytest.mark.extended, pytest.mark.timeout(900)]
# These only make the tests quick.
FEW_TASKS = (
    "--conf=spark.sql.shuffle.partitions=1",
    "--conf=spark.databricks.delta.snapshotPartitions=1",
)


@pytest.fixture(scope="module")
def server(start_server):
    return start_server("--delta", *FEW_TASKS)


def greeted(frame):
    frame.sparkSession.conf.set(PREFIX + "GREETING", "hello")
    greet = F.udf(lambda name: f"{os.environ['GREETING']} {name}")
    return sorted(map(tuple, frame.select("id", greet("name")).collect()))


def test_a_delta_table_is_written_merged_and_read_through_a_udf(spark, tmp_path):
    people = spark.createDataFrame([(1, "Ada"), (2, "Bob")], "id long, name string")
    people.write.save(str(tmp_path))
    spark.sql(
        f"""MERGE INTO delta.`{tmp_path}` old
        USING (VALUES (2, 'Bea'), (3, 'Cy') AS t(id, name)) new ON old.id = new.id
        WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
    )
    table = spark.read.format("delta").load(str(tmp_path))
    assert greeted(table) == [(1, "hello Ada"), (2, "hello Bea"), (3, "hello Cy")]


def test_deltas_own_client_changes_a_table(spark, tmp_path, deltas_client):
    from delta import DeltaTable

    people = spark.createDataFrame([(1, "Ada"), (2, "Bob")], "id long, name string")
    people.write.saveAsTable("people")
    table = DeltaTable.forName(spark, "people")
    changes = spark.createDataFrame([(2, "Bea"), (3, "Cy")], people.schema)
    merge = table.alias("old").merge(changes.alias("new"), "old.id = new.id")
    merge.whenMatchedUpdateAll().whenNotMatchedInsertAll().execute()
    table.delete("id = 1")
    assert greeted(table.toDF()) == [(2, "hello Bea"), (3, "hello Cy")]
    assert [row.operation for row in table.history(2).collect()] == ["DELETE", "MERGE"]
    # Only the command plugin answers this one.
    table.generate("symlink_format_manifest")


def test_a_plain_table_is_deltas_and_can_be_restored(spark):
    spark.sql("CREATE TABLE plain (id int)")
    spark.sql("INSERT INTO plain VALUES (1)")
    spark.sql("DELETE FROM plain")
    spark.sql("RESTORE TABLE plain TO VERSION AS OF 1")
    assert spark.table("plain").collect() == [(1,)]


def test_a_statement_still_takes_arguments(spark):
    spark.sql("CREATE TABLE notes (text string) COMMENT :about", {"about": "Some notes"})
    spark.sql("INSERT INTO notes VALUES (?)", ["old"])
    spark.sql("UPDATE notes SET text = :text", {"text": "it's ${new}"})
    query = "EXECUTE IMMEDIATE 'SELECT text, ? FROM notes' USING 1"
    assert spark.sql(query).collect() == [("it's ${new}", 1)]


def test_a_parquet_table_needs_converting_and_no_error_names_the_flag(spark):
    spark.sql("CREATE TABLE fixed USING parquet AS SELECT 0 AS id")
    with pytest.raises(PySparkException) as caught:
        spark.sql("UPDATE fixed SET id = 1")
    assert "--delta" not in str(caught.value)
    spark.sql("CONVERT TO DELTA fixed")
    spark.sql("UPDATE fixed SET id = 1")
    assert spark.table("fixed").collect() == [(1,)]


def test_deltas_commands_bear_their_users_name(server, connect, tmp_path):
    eve, bob = connect("eve"), connect("bob")
    eve.range(1).write.format("delta").saveAsTable("t")
    bob.range(2).alias("s").mergeInto(
        "t", F.expr("s.id = t.id")
    ).whenNotMatched().insertAll().merge()
    bob.range(1).writeTo("t").append()
    bob.sql("UPDATE t SET id = 5 WHERE id = 1")
    bob.sql("DELETE FROM t")
    eve.range(1).write.format("delta").save(str(tmp_path / "path"))

    history = eve.sql("DESCRIBE HISTORY t").orderBy("version").collect()
    assert [row.userName for row in history] == ["eve", "bob", "bob", "bob", "bob"]
    bob.sql("DROP TABLE t")
    table = "spark_catalog.default.t"
    assert audited(server, "eve") == [
        ("Write", table, "succeeded"),
        ("Write", str(tmp_path / "path"), "succeeded"),
    ]
    assert audited(server, "bob") == [
        (action, table, "succeeded")
        for action in ("Merge", "Write", "Update", "Delete", "DropTable")
    ]


def test_whoever_writes_the_maker_stays_the_owner(connect):
    cy, dan = connect("cy"), connect("dan")
    cy.sql("CREATE DATABASE cys")
    assert dict(dan.sql("DESCRIBE DATABASE cys").collect())["Owner"] == "cy"
    cy.range(1).write.format("parquet").saveAsTable("cys.t")
    for write in (
        lambda: dan.range(2).write.mode("overwrite").saveAsTable("cys.t"),
        lambda: dan.range(3).write.mode("overwrite").saveAsTable("cys.t"),
        lambda: dan.sql("CREATE OR REPLACE TABLE cys.t AS SELECT 'a' AS name"),
        lambda: dan.sql("RESTORE TABLE cys.t TO VERSION AS OF 0"),
    ):
        write()
        facts = cy.sql("DESCRIBE EXTENDED cys.t").collect()
        assert [row.data_type for row in facts if row.col_name == "Owner"] == ["cy"]


@contextlib.contextmanager
def only_session(server):
    spark = SparkSession.builder.remote(server.connect_url).create()
    try:
        yield spark
    finally:
        spark.stop()
        server.stop()


def test_the_variable_turns_it_on_and_off_and_the_operators_format_wins(start_server, tmp_path):
    def run(enabled):
        variables = {"HEARTH_DELTA_ENABLED": enabled, "HEARTH_DATA_DIR": tmp_path}
        flags = ("--conf=spark.sql.sources.default=orc", *FEW_TASKS)
        return only_session(start_server(*flags, env=variables))

    with run("true") as spark:
        for name, clause in {"orc": "", "delta": "USING delta"}.items():
            spark.sql(f"CREATE TABLE {name} {clause} AS SELECT 1 AS id")
            facts = spark.sql(f"DESCRIBE EXTENDED {name}").collect()
            assert [row.data_type for row in facts if row.col_name == "Provider"] == [name]
    with run("false") as spark, pytest.raises(PySparkException, match="--delta"):
        spark.table("delta").collect()
    with run("true") as spark:
        assert spark.table("delta").collect() == [(1,)]


def test_a_second_delta_stops_the_start(start_server):
    (jar,) = (ROOT / "target/quarkus-app/delta").glob("delta-spark*.jar")
    server = start_server("--delta", "--jars", jar, wait=False)
    assert server.process.wait(60) == 1
    line = server.output().splitlines()[-1]
    assert line.startswith("hearth: --delta") and jar.name in line and "--jars" in line
    assert "\tat " not in server.output()


def test_a_parquet_table_becomes_delta_only_if_the_overwrite_succeeds(server, spark):
    spark.range(2).write.format("parquet").saveAsTable("was_parquet")
    with pytest.raises(PySparkException, match="a bad row"):
        failing(spark).write.mode("overwrite").saveAsTable("was_parquet")
    assert spark.table("was_parquet").count() == 2

    spark.range(5, 7).write.mode("overwrite").saveAsTable("was_parquet")
    spark.range(9, 10).write.mode("overwrite").option("replaceWhere", "id > 5").insertInto(
        "was_parquet"
    )
    assert sorted(spark.table("was_parquet").collect()) == [(5,), (9,)]
    assert spark.sql("DESCRIBE DETAIL was_parquet").first().location.endswith("/was_parquet")
    assert [one for one in os.listdir(server.data_dir / "warehouse") if "hearth" in one] == []
