"""Stories with two `yield`s, so that the second restart meets state that was itself restored."""

import contextlib
import shutil
from pathlib import Path

import pandas as pd
import pytest
from file_probes import write, write_jar
from probes import PREFIX
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

from restart.holdings import assert_lost, one, rows
from restart.stories import condition_of, jvm_client

REFUSED = "SESSION_NOT_STORED"
LARGE = "x" * 400_000


@contextlib.contextmanager
def no_room_for_large_values(server):
    """A command's id is still stored, so the command runs and is then taken back."""
    values = server.data_dir / "sessions" / "values"
    aside = values.rename(values.with_name("aside"))
    values.touch()
    try:
        yield
    finally:
        values.unlink()
        aside.rename(values)


def refused_changes_are_taken_back(server, folder):
    spark = server.connect()
    spark.sql("DECLARE x = 'old'")
    spark.udf.register("f", lambda: "old")
    spark.range(1).selectExpr("'old' AS v").createTempView("v")
    large = spark.range(1).select(F.lit(LARGE).alias("v"))
    text = LARGE
    insert = f"INSERT OVERWRITE DIRECTORY '{folder / 'out'}' USING json SELECT 1 AS a"
    with no_room_for_large_values(server):
        for change in (
            lambda: spark.sql(f"SET VARIABLE x = '{LARGE}'"),
            lambda: spark.udf.register("f", lambda: text),
            lambda: spark.udf.register("g", lambda: text),
            lambda: large.createOrReplaceTempView("v"),
            lambda: large.createTempView("w"),
        ):
            assert condition_of(change) == REFUSED
        with pytest.raises(PySparkException, match="wrote to tables or files stays"):
            spark.sql(f"BEGIN {insert}; SET x = '{LARGE}'; END")
    assert list((folder / "out").glob("*.json"))
    for _ in range(3):
        assert rows(spark.sql("SELECT x, f(), v FROM v")) == [("old",) * 3]
        assert condition_of(lambda: one(spark, "g()")) == "UNRESOLVED_ROUTINE"
        assert condition_of(spark.table("w").collect) == "TABLE_OR_VIEW_NOT_FOUND"
        yield


def a_refused_local_frame_is_sent_again(server, folder):
    spark, data = server.connect(), pd.DataFrame({"n": range(300_000)})
    with no_room_for_large_values(server), pytest.raises(Exception, match=REFUSED):
        spark.createDataFrame(data)
    frame = spark.createDataFrame(data)
    yield
    yield
    assert frame.count() == 300_000


def a_view_of_a_restored_view(server, folder):
    spark = server.connect()
    spark.range(2).selectExpr("id", "rand() AS a").createTempView("v")
    yield
    spark.table("v").selectExpr("*", "uuid() AS b").createOrReplaceTempView("v")
    before = rows(spark.table("v"))
    yield
    assert rows(spark.table("v")) == before


def a_jar_that_is_sent_again_keeps_its_place(server, folder):
    spark, jars = server.connect(), {}
    for name in ("first", "second"):
        jar = write_jar(folder / name, "Same", f'public static String f() {{ return "{name}"; }}')
        jars[name] = str(Path(jar).rename(folder / f"{name}.jar"))
    for name in ("first", "second", "first"):
        spark.addArtifact(jars[name])
    for _ in range(3):
        # The driver computes this. Spark's executors take new jars in no fixed order.
        assert rows(spark.sql("SELECT reflect('Same', 'f') FROM VALUES (1)")) == [("first",)]
        yield


def a_loss_waits_until_it_is_told(server, folder):
    spark = server.connect()
    write(folder, "tree/leaf.txt", "leaf")
    spark.sql(f"ADD FILE '{folder / 'tree'}'")
    shutil.rmtree(folder / "tree")
    yield
    spark.conf.set("a", "1")
    yield
    assert_lost(spark.range(1).collect, "the added file")
    assert spark.range(1).count() == 1


def values_that_were_cleared_stay_masked(server, folder):
    spark = server.connect()
    values = {name: f"Zx8-{name}-secret" for name in ("UNSET", "REPLACED", "CLEARED")}
    for name, value in values.items():
        spark.conf.set(PREFIX + name, value)
    spark.sql(f"CREATE TEMP VIEW v AS SELECT '{' '.join(values.values())}' AS held")
    spark.conf.unset(PREFIX + "UNSET")
    spark.conf.set(PREFIX + "REPLACED", "by another")
    clone = spark.cloneSession()
    clone.release_session_on_close = True  # PySpark's stop() needs it, and a clone lacks it.
    server.sessions.append(clone)
    yield
    # The session is not restored yet.
    path = f"/sessions/{spark.session_id}/environment/CLEARED"
    assert server.admin("DELETE", path, user="ada").ok
    for _ in range(2):
        for session in (spark, clone):
            assert condition_of(session.sql("SELECT raise_error(held) FROM v").collect)
            failed = server.admin("GET", "/queries", sessionId=session.session_id, state="failed")
            query = failed.json()["queries"][0]
            assert "******** ******** ********" in query["error"]
            assert "Zx8" not in server.admin("GET", f"/queries/{query['queryId']}").text
        yield


JVM_CLIENT = """
import org.apache.spark.sql.connect.SparkSession;
import org.apache.spark.sql.types.DataTypes;

class Client {
  public static void main(String[] arguments) throws Exception {
    SparkSession spark = SparkSession.builder().remote(arguments[0]).create();
    spark.addArtifact("Triple.jar");
    spark.udf().register("triple", new Triple(), DataTypes.LongType);
    spark.range(2, 3).selectExpr("triple(id) AS n").createTempView("v");
    spark.conf().set("spark.pythonWorkerEnv.KEPT", "yes");
    var frame = spark.sql("SELECT triple(n) FROM v");
    System.out.println("prepared");
    System.in.read();
    try {
      System.out.println(spark.catalog().dropTempView("v"));
    } catch (Exception e) {
      System.out.println(((org.apache.spark.SparkThrowable) e).getCondition());
    }
    System.in.read();
    System.out.println(frame.first().get(0) + spark.conf().get("spark.pythonWorkerEnv.KEPT"));
    spark.close();
  }
}
"""


def a_jvm_clients_function_and_view(server, folder):
    api = "Object implements org.apache.spark.sql.api.java.UDF1<Long, Long>"
    jar = write_jar(folder, "Triple", "public Long call(Long x) { return x * 3; }", api)
    with jvm_client(server, folder, JVM_CLIENT, jar) as ask:
        assert ask() == "prepared"
        with server.full_disk():
            assert ask("\n") == REFUSED
        yield
        yield
        assert ask("\n") == "18yes"


ALL = [
    refused_changes_are_taken_back,
    a_refused_local_frame_is_sent_again,
    a_view_of_a_restored_view,
    a_jar_that_is_sent_again_keeps_its_place,
    a_loss_waits_until_it_is_told,
    values_that_were_cleared_stay_masked,
    a_jvm_clients_function_and_view,
]
