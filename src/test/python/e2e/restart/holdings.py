"""Each kind of thing that a session holds, as a story that a restart interrupts at its `yield`."""

import datetime
import os
import shutil
import uuid
from unittest import mock

import pandas as pd
import pytest
from file_probes import clone_of, in_tasks, write, write_jar, write_zip
from harness import eventually
from packages.steps import PACKAGES, version_of, waits_of
from pyspark import SparkFiles, StorageLevel
from pyspark.errors import AnalysisException, PySparkException
from pyspark.ml.feature import StringIndexer
from pyspark.sql import functions as F
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader

from restart.stories import in_background


def rows(frame):
    return sorted(map(tuple, frame.collect()), key=repr)


def one(spark, query):
    return spark.sql(f"SELECT {query}").first()[0]


def assert_lost(work, what):
    with pytest.raises(PySparkException, match=f"server restarted, and {what}") as caught:
        work()
    assert caught.value.getCondition() == "SERVER_RESTARTED.STATE_LOST"


def the_current_database_and_path(server, folder):
    spark, other = server.connect(), server.connect("bob")
    spark.sql("CREATE DATABASE sales")
    spark.catalog.setCurrentDatabase("sales")
    spark.conf.set("spark.sql.path.enabled", "true")
    spark.sql("SET PATH = system.builtin, current_schema, spark_catalog.default")
    path = one(spark, "current_path()")
    other.sql("USE sales")
    other.sql("USE default")
    yield
    assert spark.catalog.currentDatabase() == "sales"
    assert one(spark, "current_path()") == path
    assert other.catalog.currentDatabase() == "default"


VALUES = [
    "rand()",
    "current_timestamp()",
    "CAST(NULL AS DECIMAL(30, 4))",
    "12345678901234567890.123BD",
    "X'00ff'",
    "double('nan')",
    "'Größe' COLLATE UTF8_LCASE",
    "INTERVAL '1-2' YEAR TO MONTH",
    "map('a', array(named_struct('b', DATE'1500-01-01', 'c', NULL)))",
    "parse_json('{\"a\": [1, 2.5]}')",
]


def sql_variables_keep_their_values(server, folder):
    spark = server.connect()
    for index, value in enumerate(VALUES):
        spark.sql(f"DECLARE v{index} DEFAULT {value}")
    spark.sql("DECLARE counter INT DEFAULT 7")
    spark.sql("BEGIN SET counter = counter + 1; END")
    spark.sql("DECLARE gone INT")
    spark.sql("DROP TEMPORARY VARIABLE gone")
    columns = (f"typeof(v{index}), hex(string(v{index}))" for index in range(len(VALUES)))
    frame = spark.sql(f"SELECT counter, v6 = 'GRÖßE', {', '.join(columns)}")
    before = rows(frame)
    yield
    assert rows(frame) == before
    spark.sql("SET VARIABLE counter = DEFAULT")
    assert one(spark, "counter") == 7
    with pytest.raises(AnalysisException, match="gone"):
        one(spark, "gone")


def functions_of_every_kind(server, folder):
    spark = server.connect()

    @F.pandas_udf("long")
    def total(values: pd.Series) -> int:
        return values.sum()

    @F.udtf(returnType="n int")
    class Upto:
        def eval(self, limit):
            yield from ((n,) for n in range(limit))

    class Reader(DataSourceReader):
        def read(self, partition):
            yield ("from Python",)

    class Greetings(DataSource):
        def schema(self):
            return "word string"

        def reader(self, schema):
            return Reader()

    spark.udf.register("Plain", lambda x: x + 1, "long")
    spark.udf.register("plain", lambda x: x + 2, "long")
    spark.udf.register("total", total)
    spark.udtf.register("upto", Upto)
    spark.dataSource.register(Greetings)
    body = "public Long call(Long x) { return x * 3; }"
    api = "Object implements org.apache.spark.sql.api.java.UDF1<Long, Long>"
    spark.addArtifact(write_jar(folder, "Triple", body, api))
    spark.udf.registerJavaFunction("triple", "Triple", "long")
    spark.sql(
        "CREATE TEMPORARY FUNCTION scaled(x INT, by INT DEFAULT 10) RETURNS INT RETURN x * by"
    )
    spark.sql("CREATE TEMPORARY FUNCTION pair(x INT) RETURNS TABLE(a INT) RETURN VALUES (1), (2)")
    spark.read.format("Greetings").load().join(spark.sql("SELECT * FROM upto(1)")).createTempView(
        "of_both"
    )
    spark.udf.register("gone", lambda: 1)
    spark.sql("DROP TEMPORARY FUNCTION gone")
    yield
    calls = "plain(1L), total(id), triple(2L), scaled(4) FROM range(4)"
    assert rows(spark.sql(f"SELECT {calls}")) == [(3, 6, 6, 40)]
    assert rows(spark.sql("SELECT * FROM upto(2), pair(0) WHERE a = 2")) == [(0, 2), (1, 2)]
    assert rows(spark.read.format("Greetings").load()) == [("from Python",)]
    assert rows(spark.table("of_both")) == [("from Python", 0)]
    assert not spark.catalog.functionExists("gone")


def views_made_by_sql(server, folder):
    spark = server.connect()
    spark.sql("SET spark.sql.ansi.enabled = false")
    spark.sql("CREATE TEMPORARY VIEW base AS SELECT 1 AS n")
    spark.sql("CREATE TEMPORARY VIEW lax(n, bad COMMENT 'why') AS SELECT n, int('x') FROM base")
    spark.sql("SET spark.sql.ansi.enabled = true")
    spark.sql("ALTER VIEW base AS SELECT 2 AS n")
    spark.sql("ALTER VIEW lax RENAME TO renamed")
    path = write(folder, "words.csv", "word\nkept\n")
    spark.sql(f"CREATE TEMPORARY VIEW words USING csv OPTIONS (path '{path}', header true)")
    spark.sql("CREATE TEMPORARY VIEW gone AS SELECT 1")
    spark.catalog.dropTempView("gone")
    listing = spark.sql("SHOW VIEWS LIKE 'base|lax|renamed|words|gone'")
    before = rows(listing), rows(spark.sql("DESCRIBE renamed"))
    yield
    assert (rows(listing), rows(spark.sql("DESCRIBE renamed"))) == before
    assert rows(spark.sql("SHOW VIEWS LIKE 'base|lax|renamed|words|gone'")) == before[0]
    assert rows(spark.sql("SELECT * FROM renamed, words")) == [(2, None, "kept")]
    spark.sql("CREATE OR REPLACE TEMPORARY VIEW base AS SELECT 3 AS n")
    assert rows(spark.table("renamed")) == [(3, None)]


def a_frames_view_keeps_what_it_saw(server, folder):
    spark = server.connect()
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    spark.conf.set("spark.sql.ansi.enabled", "false")
    spark.udf.register("f", lambda x: x + 1, "long")
    spark.sql("DECLARE x = 5")
    spark.range(3).createTempView("source")
    columns = "f(id)", "x", "rand()", "uuid()", "int('x')", "hour(timestamp_seconds(0))"
    spark.table("source").selectExpr(*columns).createTempView("bound")
    spark.range(1).createTempView("chain")
    for _ in range(20):
        spark.sql("SELECT id + 1 AS id FROM chain").createOrReplaceTempView("chain")
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    spark.conf.set("spark.sql.ansi.enabled", "true")
    spark.udf.register("f", lambda x: -1, "long")
    spark.sql("SET VARIABLE x = 6")
    spark.catalog.dropTempView("source")
    before = rows(spark.table("bound"))
    assert {(row[1], row[4], row[5]) for row in before} == {(5, None, 9)}
    yield
    assert rows(spark.table("bound")) == before
    assert rows(spark.sql("SELECT id, f(id), x FROM chain")) == [(20, -1, 6)]
    assert not spark.catalog.tableExists("source")


def views_of_many_shapes(server, folder):
    spark = server.connect()
    data = [(n, f"g{n % 2}", [n], datetime.date(2020, 1, n + 1)) for n in range(4)]
    base = spark.createDataFrame(data, "n int, g string, a array<int>, d date")
    base.createTempView("base")
    other = spark.range(3)
    frames = [
        base.join(other, base.n == other.id).select(base.g, F.transform("a", lambda x: x + 1)),
        base.groupBy("g").pivot("n").agg(F.max("d")),
        base.cube("g", F.col("n") % 2).count().unionByName(base, True).dropDuplicates(),
        base.select("n").describe(),
        spark.sql(
            "WITH c AS (SELECT *, rank() OVER (ORDER BY n) r FROM base) SELECT g, sum(r) FROM c"
            " WHERE n IN (SELECT n FROM base WHERE n > :low) GROUP BY g HAVING count(*) > 0",
            {"low": 0},
        ),
        spark.sql("SELECT count(*) FROM {frame}", frame=base.sample(0.5)),
        spark.sql("SHOW FUNCTIONS LIKE 'abs'"),
    ]
    for index, frame in enumerate(frames):
        frame.createTempView(f"v{index}")
    before = [rows(spark.table(f"v{index}")) for index in range(len(frames))]
    yield
    assert [rows(spark.table(f"v{index}")) for index in range(len(frames))] == before
    assert rows(frames[-1]) == [("abs",)]


def a_view_keeps_the_listing_of_its_files(server, folder):
    spark = server.connect()
    for name in ("grown", "refreshed", "changed"):
        write(folder, f"{name}/day=1/a.csv", "first\n")
        spark.read.schema("word string").csv(str(folder / name)).createTempView(name)
        write(folder, f"{name}/day=2/b.csv", "second\n")
        os.utime(folder / name / "day=2/b.csv", (2e9, 2e9))
    spark.sql("REFRESH TABLE refreshed")
    yield lambda: write(folder, "changed/day=1/a.csv", "another\n")
    both = [("first", 1), ("second", 2)]
    assert rows(spark.table("grown")) == both[:1]
    assert rows(spark.table("refreshed")) == both
    assert_lost(spark.table("changed").collect, "the view changed .* has changed")
    spark.sql("REFRESH TABLE grown")
    assert rows(spark.table("grown")) == both
    # Files are read under the confs of now, as they would have been.
    (folder / "grown/day=2/b.csv").unlink()
    spark.conf.set("spark.sql.files.ignoreMissingFiles", "true")
    assert rows(spark.table("grown")) == both[:1]


SQL = "org.apache.spark.sql"
SEVEN = f"""
  public {SQL}.types.StructType inputSchema() {{ return new {SQL}.types.StructType(); }}
  public {SQL}.types.StructType bufferSchema() {{ return inputSchema(); }}
  public {SQL}.types.DataType dataType() {{ return {SQL}.types.DataTypes.IntegerType; }}
  public boolean deterministic() {{ return true; }}
  public void initialize({SQL}.expressions.MutableAggregationBuffer buffer) {{}}
  public void update({SQL}.expressions.MutableAggregationBuffer buffer, {SQL}.Row row) {{}}
  public void merge({SQL}.expressions.MutableAggregationBuffer buffer, {SQL}.Row row) {{}}
  public Object evaluate({SQL}.Row row) {{ return 7; }}
"""


def views_of_tables_and_a_function_of_a_jar(server, folder):
    spark = server.connect()
    spark.range(2).write.saveAsTable("facts")
    spark.table("facts").createTempView("of_table")
    spark.sql("INSERT INTO facts VALUES (2)")
    spark.range(2).withColumn("n", F.lit(1)).write.partitionBy("id").saveAsTable("parts")
    spark.table("parts").createTempView("of_parts")
    jar = write_jar(folder, "Seven", SEVEN, f"{SQL}.expressions.UserDefinedAggregateFunction")
    spark.sql(f"CREATE TEMPORARY FUNCTION seven AS 'Seven' USING JAR '{jar}'")
    frame = spark.sql("SELECT *, (SELECT seven() FROM range(1)) FROM of_table, of_parts")
    before = rows(frame)
    spark.range(2).write.saveAsTable("replaced")
    spark.table("replaced").createTempView("of_replaced")
    yield
    server.connect("bob").sql("INSERT OVERWRITE replaced VALUES (7)")
    assert rows(frame) == before
    assert rows(spark.table("of_replaced")) == [(7,)]


def a_view_never_comes_back_different(server, folder):
    spark = server.connect()
    spark.sql("CREATE VIEW shared AS SELECT 1 AS n")
    spark.table("shared").createTempView("stale")
    spark.sql("ALTER VIEW shared AS SELECT 2 AS n")
    # The plan cache gives the second view the function of before.
    spark.udf.register("f", lambda: 1, "int")
    early = spark.range(1).select(F.expr("f()").alias("n")).dropna()
    assert early.columns == ["n"]
    spark.udf.register("f", lambda: 2, "int")
    early.createTempView("cached_plan")
    before = rows(spark.table("cached_plan"))
    yield
    assert_lost(spark.table("stale").collect, "the view stale .* has changed")
    try:
        assert rows(spark.table("cached_plan")) == before
    except PySparkException as error:
        assert error.getCondition() == "SERVER_RESTARTED.STATE_LOST"
    spark.table("shared").createOrReplaceTempView("stale")
    assert rows(spark.table("stale")) == [(2,)]


def uploads_and_large_frames(server, folder):
    spark = server.connect()
    spark.addArtifact(write(folder, "old/model.py", "NAME = 'old'"), pyfile=True)
    spark.addArtifact(write(folder, "model.py", "NAME = 'new'"), pyfile=True)
    spark.addArtifact(write_zip(folder, "lib.zip", {"zipped.py": "NAME = 'zip'"}), pyfile=True)
    spark.addArtifact(write_zip(folder, "pack.zip", {"in.txt": "packed"}) + "#pack", archive=True)
    spark.addArtifact(write(folder, "sent.txt", "sent"), file=True)
    spark.sql(f"ADD FILE '{write(folder, 'added.txt', 'added')}'")
    write(folder, "tree/leaf.txt", "leaf")
    spark.sql(f"ADD FILE '{folder / 'tree'}'")
    jar = write_jar(folder, "Added", 'public static String name() { return "jar"; }')
    spark.sql(f"ADD JAR '{jar}'")
    large = spark.createDataFrame(pd.DataFrame({"n": range(300_000)}))
    assert "cached_local_relation" in str(large._plan.plan(spark.client))
    large.where("n % 2 = 1").createTempView("odd")

    def look():
        import model
        import zipped

        names = "pack/in.txt", "sent.txt", "added.txt", "tree/leaf.txt"
        texts = [open(SparkFiles.get(name)).read() for name in names]  # noqa: SIM115
        return " ".join([model.NAME, zipped.NAME, *texts])

    yield lambda: [os.remove(path) for path in (jar, folder / "added.txt")]
    assert in_tasks(spark, look) == {"new zip packed sent added leaf"}
    assert one(spark, "reflect('Added', 'name')") == "jar"
    assert (large.count(), spark.table("odd").count()) == (300_000, 150_000)


def a_clone_keeps_what_it_inherited(server, folder):
    spark = server.connect()
    spark.addArtifact(write(folder, "inherited.py", "N = 4"), pyfile=True)
    spark.udf.register("f", lambda: __import__("inherited").N, "int")
    spark.sql("SELECT f()").createTempView("v")
    with clone_of(spark) as early:
        spark.sql("SELECT 5").createOrReplaceTempView("v")
        yield
        assert rows(early.table("v")) == [(4,)]
    with clone_of(spark) as late:
        spark.catalog.dropTempView("v")
        assert rows(late.sql("SELECT *, f() FROM v")) == [(5, 4)]


def packages_keep_their_versions(server, folder):
    server.index.add("pinned", "1.0")
    spark, other = server.connect(), server.connect("bob")
    spark.conf.set(PACKAGES, "pinned")
    assert version_of(spark, "pinned") == "1.0"

    def release_and_forget():
        server.index.add("pinned", "2.0")
        shutil.rmtree(server.data_dir / "python")

    yield release_and_forget
    other.conf.set(PACKAGES, "pinned")
    assert (version_of(other, "pinned"), version_of(spark, "pinned")) == ("2.0", "1.0")


def a_view_is_dropped_while_its_python_waits_for_a_build(server, folder):
    class Words(DataSource):
        def schema(self):
            return "word string"

    spark = server.connect()
    spark.dataSource.register(Words)
    spark.read.format("Words").load().createTempView("words")
    yield
    server.index.add("awaited")
    download = server.index.stall("/files/awaited-1.0-py3-none-any.whl")
    spark.conf.set(PACKAGES, "awaited")
    dropped = in_background(lambda: spark.catalog.dropTempView("words"))
    eventually(lambda: "environment" in waits_of(server, spark), 30)
    download.released.set()
    assert dropped.result(30)


def cached_frames_are_computed_again(server, folder):
    spark = server.connect()
    frame = spark.range(1001).cache()
    spark.sql("CACHE TABLE hot AS SELECT * FROM range(1003)")
    spark.range(1004).cache().createTempView("warm")
    yield
    assert (frame.count(), frame.storageLevel) == (1001, StorageLevel.NONE)
    assert [spark.table(name).count() for name in ("hot", "warm")] == [1003, 1004]
    spark.sql("UNCACHE TABLE hot")
    assert "InMemoryRelation" in frame.unpersist().cache()._explain_string()


def what_is_lost_says_so(server, folder):
    spark = server.connect()
    words = spark.sql("SELECT 'a' AS word")
    # PySpark gives checkpoints and models to its active session, whichever made them.
    with mock.patch.object(SparkSession._active_session, "session", spark):
        checkpoint = spark.range(3).localCheckpoint()
        model = StringIndexer(inputCol="word", outputCol="index").fit(words)
        indexed = model.transform(words)
    checkpoint.createTempView("of_checkpoint")
    writer = spark.readStream.format("rate").load().writeStream.trigger(processingTime="1 hour")
    stream = writer.format("memory").queryName("sink").start()
    eventually(lambda: stream.lastProgress)
    name = f"global_{uuid.uuid4().hex}"
    words.createGlobalTempView(name)
    yield
    assert_lost(checkpoint.collect, "this checkpoint")
    assert_lost(spark.table("of_checkpoint").collect, "the view of_checkpoint")
    assert_lost(indexed.collect, "this model")
    with mock.patch.object(SparkSession._active_session, "session", spark):
        assert_lost(lambda: model.labels, "this model")
        model_id = model._java_obj.ref_id
        assert_lost(lambda: spark.client._query_model_size(model_id), "this model")
        assert_lost(lambda: model.save(str(folder / "model")), "this model")
    assert_lost(lambda: stream.isActive, "this stream")
    assert_lost(lambda: spark.streams.awaitAnyTermination(1), "this session's streams")
    assert_lost(spark.table("sink").count, "the view sink")
    with pytest.raises(AnalysisException, match="server restarted"):
        spark.table(f"global_temp.{name}").collect()
    assert spark.catalog.dropTempView("sink")
    spark.sql("DROP VIEW of_checkpoint")
    assert rows(words) == [("a",)]


ALL = [
    the_current_database_and_path,
    sql_variables_keep_their_values,
    functions_of_every_kind,
    views_made_by_sql,
    a_frames_view_keeps_what_it_saw,
    views_of_many_shapes,
    a_view_keeps_the_listing_of_its_files,
    views_of_tables_and_a_function_of_a_jar,
    a_view_never_comes_back_different,
    uploads_and_large_frames,
    a_clone_keeps_what_it_inherited,
    packages_keep_their_versions,
    a_view_is_dropped_while_its_python_waits_for_a_build,
    cached_frames_are_computed_again,
    what_is_lost_says_so,
]
