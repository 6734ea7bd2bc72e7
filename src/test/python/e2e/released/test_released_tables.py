"""A metastore of commit 601cd9d opens whole, and what its renames broke is mended or refused."""

import re
import shutil

import pytest
from pyspark.errors import PySparkException
from tables.statements import LATER_CHANGES, READS, answers

from . import tables

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def server(start_server):
    tables.unpack()
    running = start_server(env={"HEARTH_DATA_DIR": tables.DATA})
    yield running
    running.stop()
    shutil.rmtree(tables.DATA)


def rows(spark, query):
    return sorted(map(tuple, spark.sql(query).collect()))


def test_it_answers_as_the_release_did(spark):
    assert tables.differences(answers(spark, tables.DATA, LATER_CHANGES + READS)) == ""
    spark.sql("INSERT INTO places VALUES (20, 'a ', INTERVAL '2' DAY), (21, 'a', INTERVAL '2' DAY)")
    assert rows(spark, "SELECT id FROM places WHERE `Place Name` = 'a '") == [(20,)]


def test_what_hive_would_not_create_is_still_there(spark):
    spark.sql("INSERT INTO odd VALUES (3, 4)")
    spark.sql("ALTER TABLE odd SET TBLPROPERTIES (a = 'b')")
    assert rows(spark, "SELECT * FROM odd") == [(1, 2), (3, 4)]
    properties = [("a", "b"), ("hearth.numRows", "9"), ("hearth.spark.sql.x", "1")]
    assert rows(spark, "SHOW TBLPROPERTIES odd") == properties

    spark.conf.set("spark.sql.caseSensitive", "true")
    spark.sql("INSERT INTO Upper.Pair VALUES (5, 6, 3, 7)")
    assert rows(spark, "SELECT A, P, Upper.One() FROM Upper.Pair") == [(2, 4, 1), (6, 7, 1)]
    assert rows(spark, "SELECT * FROM Upper.t") == [("small",)]
    assert rows(spark, "SELECT * FROM Upper.hearth___54_") == [("capital",)]


def test_a_renamed_table_finds_its_rows_again(spark):
    assert rows(spark, "SELECT * FROM moves.renamed") == [(1, "New York")]


def test_a_table_that_may_point_at_anothers_files_gives_the_remedy(spark):
    for statement in (
        "SELECT * FROM moves.a_old",
        "INSERT OVERWRITE moves.a_old VALUES (9, 'Oslo')",
    ):
        with pytest.raises(PySparkException) as caught:
            spark.sql(statement).collect()
        assert caught.value.getCondition() == "PARTITION_LOCATION_UNSURE"
    spark.sql(re.search(r"run (ALTER TABLE .*?')\. To keep", str(caught.value))[1])

    assert rows(spark, "SELECT id FROM moves.a_old") == [(2,)]
    assert rows(spark, "SELECT id FROM moves.a") == [(3,)]


def test_dropping_such_a_table_deletes_only_its_own_files(spark):
    spark.sql("DROP TABLE moves.b_old")
    assert rows(spark, "SELECT id FROM moves.b") == [(3,)]
    assert not (tables.DATA / "warehouse/moves.db/b_old").exists()
