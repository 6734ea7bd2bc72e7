"""A query sees what any session has finished writing, with no REFRESH."""

import pyarrow as pa
import pyarrow.parquet as pq

from tables.targets import numbers, numbers_in
from tables.test_commits import condition


def test_every_way_to_read_sees_anothers_write(connect, spark, table):
    bob = connect("bob")
    table.save(numbers(bob, 0))
    reused = table.frame(spark).dropDuplicates()
    reused.createTempView("of_a_frame")
    spark.sql(f"CREATE TEMP VIEW temporary AS SELECT * FROM {table.name}")
    spark.sql(f"CREATE VIEW stored AS SELECT * FROM {table.name}")
    nested = spark.sql(f"SELECT explode((SELECT collect_list(value) FROM {table.name})) AS value")
    frames = [reused, nested, *map(spark.table, ["of_a_frame", "temporary", "stored"])]

    for change, expected in [
        (lambda: None, [0]),
        (lambda: table.insert(numbers(bob, 1, 10)), [0, 1, 10]),
        (lambda: table.save(numbers(bob, 2), "overwrite"), [2]),
        (lambda: bob.sql(f"TRUNCATE TABLE {table.name}"), []),
    ]:
        change()
        assert [numbers_in(frame) for frame in frames] == [expected] * len(frames)


def test_a_frame_that_has_missed_its_table_finds_it_later(connect, spark, database):
    reused = spark.table("late")
    assert condition(reused.collect) == "TABLE_OR_VIEW_NOT_FOUND"

    connect("bob").range(2).write.saveAsTable(f"{database}.late")

    assert sorted(reused.collect()) == [(0,), (1,)]


def test_cached_rows_follow_the_table(connect, spark, table):
    bob = connect("bob")
    table.save(numbers(bob, 0))
    assert table.read(spark) == [0]
    table.insert(numbers(bob, 10))
    spark.sql(f"CACHE TABLE {table.name}")
    assert table.read(bob) == [0, 10]

    table.insert(numbers(bob, 1))
    assert table.read(spark) == [0, 1, 10]
    assert "InMemoryRelation" in table.frame(spark)._explain_string()
    spark.sql(f"UNCACHE TABLE {table.name}")
    assert not bob.catalog.isCached(table.name)


def test_new_columns_are_seen_or_the_query_says_why_not(connect, spark, table):
    bob = connect("bob")
    table.save(numbers(bob, 0))
    reused = table.frame(spark).dropDuplicates()
    reused.createTempView("of_a_frame")
    assert numbers_in(reused) == [0]

    bob.sql(f"ALTER TABLE {table.name} ADD COLUMN extra int")
    assert "extra" in table.frame(spark).columns
    assert numbers_in(spark.table("of_a_frame")) == [0]
    bob.range(7, 8).write.mode("overwrite").saveAsTable(table.name)
    assert reused.collect() == [(7,)]
    assert condition(spark.table("of_a_frame").collect) == "TABLE_CHANGED"
    bob.sql(f"DROP TABLE {table.name}")
    assert condition(reused.collect) == "TABLE_OR_VIEW_NOT_FOUND"
    assert spark.catalog.dropTempView("of_a_frame")


def test_refresh_brings_another_tools_files_to_every_session(connect, spark, table):
    bob = connect("bob")
    table.save(numbers(spark, 0))
    spark.sql(f"CACHE TABLE {table.name}")
    assert table.read(bob) == [0]

    folder = f"{table.path}/p=0" if table.partitioned else table.path
    pq.write_table(pa.table({"value": ["10"]}), f"{folder}/other.parquet")
    bob.sql(f"REFRESH TABLE {table.name}")
    assert table.read(spark) == [0, 10]


def test_a_streams_batches_are_seen_and_a_batch_append_there_is_refused(
    connect, spark, table, tmp_path
):
    source, bob = str(tmp_path / "source"), connect("bob")
    table.save(spark.range(0))
    assert table.read(spark) == []

    for number, expected in ((1, [1]), (2, [1, 2])):
        numbers(bob, number).write.mode("append").parquet(source)
        writer = table.shaped(bob.readStream.schema("id long").parquet(source)).writeStream
        writer = writer.option("checkpointLocation", str(tmp_path / "checkpoint"))
        writer = writer.partitionBy("p") if table.partitioned else writer
        assert writer.trigger(availableNow=True).toTable(table.name).awaitTermination(60)
        assert table.read(spark) == expected

    assert condition(lambda: table.insert(numbers(spark, 3))) == "WRITE_WOULD_LOSE_ROWS"


def test_one_reads_filter_on_files_does_not_reach_the_next(connect, spark, table):
    table.save(numbers(spark, 0))
    assert table.read(spark) == [0]
    table.insert(numbers(connect("bob"), 1))
    spark.read.option("pathGlobFilter", "none*").table(table.name).collect()
    assert table.read(spark) == [0, 1]
