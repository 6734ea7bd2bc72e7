"""With spark.sql.catalogImplementation=hive, the same holds, and Hive's own formats work."""

import os

import pytest
from restart.servers import Restartable

from tables.test_commits import *  # noqa: F403
from tables.test_fresh_reads import *  # noqa: F403

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Restartable(
        tmp_path_factory.mktemp("server"),
        "--conf=spark.sql.catalogImplementation=hive",
        "--conf=spark.sql.shuffle.partitions=2",
        "--conf=spark.hadoop.hive.exec.dynamic.partition.mode=nonstrict",
    )
    yield running
    running.close()


@pytest.mark.parametrize("format", ["TEXTFILE", "PARQUET"])
def test_a_table_in_a_format_of_hives_survives_a_restart(server, spark, format):
    name = f"people_{format}"
    spark.sql(f"CREATE TABLE {name}_new (id int) PARTITIONED BY (city string) STORED AS {format}")
    spark.sql(f"INSERT INTO {name}_new PARTITION (city = 'Oslo') VALUES (1)")
    assert spark.table(f"{name}_new").count() == 1
    spark.sql(f"INSERT INTO {name}_new VALUES (2, 'Rome'), (3, 'Bern')")
    spark.sql(f"CREATE TABLE {name}_plain (id int) STORED AS {format}")
    for count in (1, 2):
        spark.sql(f"INSERT INTO {name}_plain VALUES (1)")
        assert spark.table(f"{name}_plain").count() == count
    spark.sql(f"TRUNCATE TABLE {name}_plain")
    assert spark.table(f"{name}_plain").count() == 0
    spark.sql(f"ALTER TABLE {name}_new DROP PARTITION (city = 'Bern')")
    spark.sql(f"ALTER TABLE {name}_new RENAME TO {name}")
    assert sorted(spark.table(name).collect()) == [(1, "Oslo"), (2, "Rome")]

    server.restart()
    assert sorted(spark.table(name).collect()) == [(1, "Oslo"), (2, "Rome")]
    outside = [one for one in os.listdir(server.folder) if not one.startswith("run-")]
    assert outside == ["data"], "written outside the data folder"
