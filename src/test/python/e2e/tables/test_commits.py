"""What a write does beside a cancel, a drop, a rename and other writes."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.dataset
import pytest
from harness import eventually
from pyspark.errors import PySparkException

from tables.targets import Target, held, numbers
from tables.test_formats import leftovers


def condition(action):
    with pytest.raises(PySparkException) as caught:
        action()
    return caught.value.getCondition()


def test_a_cancelled_overwrite_keeps_the_rows(server, connect, spark, table, tmp_path):
    table.save(numbers(spark, 0, 1))
    bob = connect("bob")
    with held(bob, lambda rows: table.save(rows, "overwrite"), tmp_path) as overwrite:
        bob.interruptAll()
        assert "OPERATION_CANCELED" in str(overwrite.exception(60))

    assert table.read(spark) == [0, 1]
    eventually(lambda: not leftovers(server, table))


def test_an_append_beside_a_change_of_its_table(server, connect, spark, table, tmp_path):
    bob, moved = connect("bob"), f"{table.name}_moved"
    table.save(numbers(spark, 0))
    with held(bob, table.insert, tmp_path) as append:
        spark.sql(f"TRUNCATE TABLE {table.name}")
    append.result()
    assert table.read(spark) == [20, 21]

    with held(bob, table.insert, tmp_path) as append:
        spark.sql(f"ALTER TABLE {table.name} RENAME TO {moved}")
    assert condition(append.result) == "TABLE_CHANGED"
    assert spark.table(moved).count() == 2

    table.save(numbers(spark, 0))
    with held(bob, table.insert, tmp_path) as append:
        spark.range(1).write.mode("overwrite").saveAsTable(table.name)
    assert condition(append.result) == "TABLE_CHANGED"
    assert spark.table(table.name).collect() == [(0,)]
    eventually(lambda: not leftovers(server, table))


def test_two_appends_both_create_the_table(connect, spark, table, tmp_path):
    with held(connect("bob"), lambda rows: table.save(rows, "append"), tmp_path) as append:
        assert not spark.catalog.tableExists(table.name)
        table.save(numbers(spark, 0), "append")
    append.result()
    assert table.read(spark) == [0, 20, 21]


def test_of_two_that_create_one_path_the_later_fails(connect, spark, database, storage, tmp_path):
    path = Target(database, storage, "path", "parquet", False)
    with held(connect("bob"), path.save, tmp_path) as creation:
        assert condition(lambda: path.read(spark)) == "PATH_NOT_FOUND"
        path.save(numbers(spark, 0))
    assert condition(creation.result) == "PATH_ALREADY_EXISTS"
    assert path.read(spark) == [0]


def test_an_overwrite_that_read_the_table_loses_no_append(
    connect, spark, database, storage, tmp_path
):
    table, bob = Target(database, storage, "table", "parquet", True), connect("bob")
    table.save(numbers(spark, 0))

    def compact(slow):
        old = table.frame(bob).selectExpr("CAST(value AS long) AS id").where("p = 0")
        table.insert(old.union(slow), "overwrite", partitionOverwriteMode="dynamic")

    with held(bob, compact, tmp_path) as overwrite:
        table.insert(numbers(spark, 10))
    assert condition(overwrite.result) == "TABLE_CHANGED"
    assert table.read(spark) == [0, 10]

    with held(bob, compact, tmp_path) as overwrite:
        table.insert(numbers(spark, 5))
    overwrite.result()
    assert table.read(spark) == [0, 5, 10, 20, 21]


def test_an_overwrite_keeps_the_owner_and_the_folder_stays_sparks(connect, spark, table):
    table.save(numbers(spark, 0, 1))
    table.save(numbers(connect("bob"), 1, 2), "overwrite")

    facts = {
        row.col_name: row.data_type for row in spark.sql(f"DESC EXTENDED {table.name}").collect()
    }
    assert facts["Owner"] == "ada"
    assert [row.tableName for row in spark.sql("SHOW TABLES").collect()] == [Path(table.path).name]
    if "://" not in table.path:
        assert (Path(table.path) / "_SUCCESS").exists()
        assert sorted(pyarrow.dataset.dataset(table.path).to_table()["value"].to_pylist()) == [
            "1",
            "2",
        ]
        assert not (Path(table.path) / "p=0").exists()


def test_a_partition_at_its_own_location_is_overwritten_there(connect, spark, database, storage):
    elsewhere = f"{storage}/elsewhere"
    spark.range(3).write.parquet(elsewhere)
    spark.sql("CREATE TABLE t (id long, p int) USING parquet PARTITIONED BY (p)")
    spark.sql(f"ALTER TABLE t ADD PARTITION (p = 1) LOCATION '{elsewhere}'")
    spark.sql("ALTER TABLE t ADD IF NOT EXISTS PARTITION (p = 1)")
    assert spark.table("t").count() == 3

    spark.sql("INSERT OVERWRITE t PARTITION (p = 1) VALUES (7)")
    assert (
        spark.read.parquet(elsewhere).collect() == [(7,)] == spark.table("t").select("id").collect()
    )
    connect("bob").range(8, 9).write.mode("overwrite").parquet(elsewhere)
    assert spark.table("t").collect() == [(8, 1)]


def test_a_new_table_takes_no_folder_with_files_unless_told_to(spark, database, storage):
    files = Target(database, storage, "path", "parquet", True)
    table = Target(database, storage, "table", "parquet", True)
    files.save(numbers(spark, 0, 1))

    refusal = condition(lambda: table.save(numbers(spark, 11), "append", path=files.path))
    assert refusal == "WRITE_WOULD_LOSE_ROWS"
    table.save(numbers(spark, 11), "overwrite", path=files.path, partitionOverwriteMode="dynamic")
    assert table.read(spark) == [0, 11]


def is_renamed(spark, old, new):
    """SeaweedFS lists an emptied folder for a few more seconds, and Spark refuses its name."""
    try:
        spark.sql(f"ALTER TABLE {old} RENAME TO {new}")
    except PySparkException as error:
        assert error.getCondition() == "LOCATION_ALREADY_EXISTS" and "s3a:" in str(error), error
        return False
    return True


def test_two_partitioned_tables_are_swapped(connect, spark, database):
    for name, number in (("live", 1), ("next", 2)):
        rows = spark.sql(f"SELECT {number} id, 'New York' City, 2020 y")
        rows.write.partitionBy("y", "City").saveAsTable(name)
    spark.sql("ALTER TABLE live RENAME TO old")
    eventually(lambda: is_renamed(spark, "next", "live"), 30)
    assert spark.table("old").first().id == 1
    spark.sql("DROP TABLE old")

    assert connect("eve").table(f"{database}.live").collect() == [(2, 2020, "New York")]
    spark.sql("ALTER TABLE live DROP PARTITION (y = 2020)")
    assert spark.table("live").collect() == []


def test_a_read_beside_overwrites_gets_whole_versions(connect, spark, table):
    table.save(spark.range(0, 8, 1, 4))
    bob, seen = connect("bob"), set()

    def overwrite():
        for start in range(100, 700, 100):
            table.insert(bob.range(start, start + 8, 1, 4), "overwrite")

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(overwrite)
        while not writing.done():
            try:
                seen.add(tuple(table.read(spark)))
            except PySparkException as error:
                assert error.getCondition() == "TABLE_CHANGED", error
        writing.result()

    assert seen and seen <= {tuple(range(start, start + 8)) for start in range(0, 700, 100)}


def test_replace_where_on_jdbc_is_refused(spark):
    url = f"jdbc:derby:memory:{uuid.uuid4().hex}"
    writer = spark.range(1).write.mode("overwrite").option("replaceWhere", "id = 0")
    assert condition(lambda: writer.jdbc(url, "t")) == "WRITE_WOULD_LOSE_ROWS"


def test_an_empty_partition_value_does_not_stand_for_null(spark, database):
    spark.sql("CREATE TABLE t PARTITIONED BY (day) AS SELECT 1 AS id, CAST(NULL AS string) AS day")
    for statement in (
        "TRUNCATE TABLE t PARTITION ({})",
        "INSERT OVERWRITE t PARTITION ({}) VALUES (2)",
    ):
        with pytest.raises(PySparkException, match="empty partition column value"):
            spark.sql(statement.format("day = ''"))
    assert spark.table("t").collect() == [(1, None)]


def test_an_overwrite_removes_a_link_and_not_what_it_leads_to(spark, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/up").symlink_to(tmp_path)
    (tmp_path / "precious").touch()
    spark.range(1).write.mode("overwrite").parquet(str(tmp_path / "out"))
    assert (tmp_path / "precious").exists() and not (tmp_path / "out/up").exists()


def test_a_path_is_rewritten_one_partition_at_a_time(spark, database, storage):
    path = Target(database, storage, "path", "parquet", True)
    path.save(numbers(spark, 0, 1))
    path.frame(spark).selectExpr("CAST(value AS long) + 10 AS id", "p").createTempView("listed")
    for p in (0, 1):
        rows = spark.table("listed").where(f"p = {p}")
        path.save(rows, "overwrite", partitionOverwriteMode="dynamic")
    assert path.read(spark) == [10, 11]


def test_a_table_that_was_moved_keeps_its_rows_through_a_rename(spark, database, storage):
    spark.sql("CREATE TABLE t (id long)")
    spark.sql(f"ALTER TABLE t SET LOCATION '{storage}/moved'")
    spark.sql("INSERT INTO t VALUES (1)")
    spark.sql("ALTER TABLE t RENAME TO u")
    assert spark.table("u").collect() == [(1,)]
