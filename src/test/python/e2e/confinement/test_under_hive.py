"""A confined user's tables work under the operator's Hive catalog, also in Hive's formats."""

import pytest

from confinement.site import Site, refusal

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    site = Site(
        tmp_path_factory.mktemp("server"),
        "--conf=spark.sql.catalogImplementation=hive",
        "--conf=spark.hadoop.hive.exec.dynamic.partition.mode=nonstrict",
    )
    yield site
    site.close()


@pytest.mark.parametrize("format", ["USING parquet", "STORED AS TEXTFILE", "STORED AS PARQUET"])
def test_a_tables_life(server, connect, format):
    spark = connect()
    for statement in (
        "CREATE DATABASE shop",
        f"CREATE TABLE shop.draft {format} PARTITIONED BY (p) AS SELECT 1 AS id, 1 AS p",
        "INSERT INTO shop.draft VALUES (2, 2), (3, 3)",
        "INSERT OVERWRITE shop.draft PARTITION (p = 2) VALUES (4)",
        "ALTER TABLE shop.draft DROP PARTITION (p = 3)",
        "ALTER TABLE shop.draft RENAME TO shop.sales",
        "ANALYZE TABLE shop.sales COMPUTE STATISTICS",
        "GRANT SELECT ON TABLE shop.sales TO bob",
        "ALTER DATABASE shop OWNER TO cy",
    ):
        spark.sql(statement)
    assert sorted(connect("bob").table("shop.sales").collect()) == [(1, 1), (4, 2)]
    refusal(lambda: spark.sql(f"ALTER TABLE shop.sales SET LOCATION '{server.folder}'"))
    connect("cy").sql("DROP DATABASE shop CASCADE")
    assert not (server.data_dir / "warehouse/shop.db").exists()
