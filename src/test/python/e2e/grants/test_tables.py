"""What each privilege allows on a table, by every route."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from harness import eventually
from pyspark.errors import PySparkException, StreamingQueryException
from pyspark.pipelines.spark_connect_graph_element_registry import SparkConnectGraphElementRegistry
from pyspark.pipelines.spark_connect_pipeline import create_dataflow_graph, start_run
from pyspark.sql import functions as F
from security.clients import bearer

from grants.team import new_database, refused, salaries

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]
formats = pytest.mark.parametrize("format", ["parquet", "delta"])

READS = [
    "SELECT count(*) FROM {t}",
    "SELECT (SELECT max(pay) FROM {t})",
    "SELECT * FROM IDENTIFIER('{t}')",
    "EXECUTE IMMEDIATE 'SELECT * FROM {t}'",
    "DESCRIBE TABLE EXTENDED {t} pay",
    "SHOW PARTITIONS {t}",
]
DESCRIPTIONS = [
    "DESCRIBE {t}",
    "SHOW COLUMNS IN {t}",
    "SHOW TBLPROPERTIES {t}",
    "REFRESH TABLE {t}",
]
WRITES = ["INSERT INTO {t} VALUES ('di', 1, 'it')", "INSERT OVERWRITE {t} VALUES ('di', 1, 'it')"]
OF_THE_OWNER = [
    "ALTER TABLE {t} ADD COLUMN x INT",
    "ALTER TABLE {t} SET TBLPROPERTIES (a = 'b')",
    "COMMENT ON TABLE {t} IS 'x'",
    "ALTER TABLE {t} RENAME TO {t}2",
    "ALTER TABLE {t} OWNER TO bob",
    "GRANT SELECT ON TABLE {t} TO cy",
    "REVOKE SELECT ON TABLE {t} FROM bob",
    "DROP TABLE {t}",
    "ALTER TABLE {t} SET LOCATION 'loot'",
    "DROP DATABASE {d} CASCADE",
    "ALTER DATABASE {d} SET DBPROPERTIES (a = 'b')",
    "COMMENT ON DATABASE {d} IS 'x'",
    "CREATE TABLE {d}.new (a INT)",
    "CREATE TABLE {d}.new USING delta AS SELECT 1 AS a",
    "CREATE VIEW {d}.new AS SELECT 1 AS a",
    "CREATE FUNCTION {d}.new() RETURN 1",
]
OF_DELTA = [
    "UPDATE {t} SET pay = 2",
    "MERGE INTO {t} t USING (SELECT 'di' AS w) ON who = w WHEN MATCHED THEN UPDATE SET pay = 3",
    "DELETE FROM {t} WHERE pay = 3",
    "OPTIMIZE {t}",
    "VACUUM {t}",
    "RESTORE TABLE {t} TO VERSION AS OF 0",
]


@formats
def test_each_statement_needs_its_privilege(ada, bob, format):
    db, table = salaries(ada, format)
    ada(f"ALTER TABLE {table} SET TBLPROPERTIES (version = 'second')")

    def of(statements):
        return [one.format(t=table, d=db) for one in statements]

    reads = of(READS + (["DESCRIBE HISTORY {t}", "DESCRIBE DETAIL {t}"] * (format == "delta")))
    rewrites = of(OF_DELTA if format == "delta" else ["ANALYZE TABLE {t} COMPUTE STATISTICS"])
    for sql in reads + rewrites + of(DESCRIPTIONS + WRITES + OF_THE_OWNER):
        bob.may_not(sql)
    assert "pay" not in bob.may_not(f"SELECT pai FROM {table}")
    bob.may_not(f"CREATE TABLE default.like_it LIKE {table}")

    ada(f"GRANT MODIFY ON TABLE {table} TO bob")
    for sql in reads + rewrites:
        bob.may_not(sql)
    for sql in of(DESCRIPTIONS + WRITES[:1]):
        bob(sql)

    ada(f"REVOKE MODIFY ON TABLE {table} FROM bob")
    ada(f"GRANT SELECT ON TABLE {table} TO bob")
    for sql in reads:
        assert bob(sql)
    bob(f"CREATE TABLE IF NOT EXISTS {table} (a INT) USING {format}")
    for sql in rewrites + of(WRITES + ["TRUNCATE TABLE {t}"]):
        bob.may_not(sql)
    assert ada(f"SELECT count(*) FROM {table}") == [(4,)]

    ada(f"GRANT ALL PRIVILEGES ON TABLE {table} TO bob")
    for sql in of(WRITES) + rewrites:
        bob(sql)
    if format == "parquet":
        bob.may_not(f"ALTER TABLE {table} ADD PARTITION (team = 'new') LOCATION 'loot'")
    for sql in of(OF_THE_OWNER):
        bob.may_not(sql)


@formats
def test_writers_and_an_overwrite_keep_the_owner_and_the_grants(ada, bob, cy, format):
    db, table = salaries(ada, format)
    ada(f"GRANT SELECT ON TABLE {table} TO bob, cy")
    row = bob.spark.sql("SELECT 'di' AS who, 1 AS pay, 'it' AS team")
    writer = row.write.format(format).partitionBy("team")
    writes = [
        lambda: writer.mode("append").saveAsTable(table),
        lambda: row.write.insertInto(table),
        lambda: writer.mode("overwrite").saveAsTable(table),
        lambda: row.write.format("delta").mode("overwrite").saveAsTable(table),
        lambda: row.writeTo(table).using("delta").createOrReplace(),
    ]
    for write in writes:
        refused(write)
    ada(f"GRANT MODIFY ON TABLE {table} TO bob")
    refused(lambda: row.write.saveAsTable(table, "parquet", "overwrite", path="elsewhere"))
    for write in writes:
        write()
    assert cy(f"SELECT * FROM {table}") == [("di", 1, "it")]
    listed = (
        f"SELECT name, format, owner, last_writer FROM hearth.system.tables WHERE database = '{db}'"
    )
    assert cy(listed) == [("salaries", "delta", "ada", "bob")]


def test_of_two_who_want_one_name_the_winner_owns_it(ada, bob):
    def create(user, name, statement):
        with contextlib.suppress(PySparkException):
            user(f"CREATE TABLE {name} {statement}")
            return True
        return False

    statements = ["(a INT)", "AS SELECT 1 AS a"]
    with ThreadPoolExecutor() as pool:
        for round in range(12):
            name = f"raced_{round}"
            won = list(
                pool.map(
                    create, (ada, bob), [name] * 2, [statements[round % 2], statements[round // 6]]
                )
            )
            assert sorted(won) == [False, True]
            winner, loser = (ada, bob) if won[0] else (bob, ada)
            loser.may_not(f"FROM {name}")
            winner(f"DROP TABLE {name}")


def test_deltas_python_api_needs_the_same_rights(ada, bob, deltas_client):
    from delta import DeltaTable

    _, table = salaries(ada, "delta")
    reads = [lambda one: one.toDF().collect(), lambda one: one.history().collect()]
    changes = [
        lambda one: one.delete(),
        lambda one: one.update(set={"pay": "0"}),
        lambda one: one.vacuum(),
        lambda one: one.optimize().executeCompaction().collect(),
        lambda one: one.upgradeTableProtocol(3, 7),
    ]
    for action in reads + changes:
        refused(action, DeltaTable.forName(bob.spark, table))
    ada(f"GRANT SELECT ON TABLE {table} TO bob")
    for action in reads:
        assert action(DeltaTable.forName(bob.spark, table))
    for action in changes:
        refused(action, DeltaTable.forName(bob.spark, table))


def test_a_revoke_binds_whatever_the_session_holds(ada, bob):
    _, table = salaries(ada)
    ada(f"GRANT SELECT ON TABLE {table} TO bob")
    frame, cached = bob.spark.table(table), bob.spark.table(table).where("pay > 0").cache()
    frame.createTempView("held")
    bob(f"CREATE TEMPORARY VIEW written AS SELECT * FROM {table}")
    uses = [frame.collect, cached.count, frame.toPandas, frame.describe().collect]
    uses += [lambda: bob("FROM held"), lambda: bob("FROM written"), frame.localCheckpoint]
    for use in uses:
        use()
    ada(f"REVOKE SELECT ON TABLE {table} FROM bob")
    for use in uses:
        refused(use)
    # A write rebuilds the rows that others have cached, whatever their rights.
    ada(f"INSERT INTO {table} VALUES ('di', 1, 'it')")
    ada(f"GRANT SELECT ON TABLE {table} TO bob")
    assert cached.count() == 4


@formats
@pytest.mark.parametrize("lost", ["SELECT ON TABLE {}", "MODIFY ON TABLE {}_copy"])
def test_a_revoke_stops_a_stream(ada, bob, format, lost):
    db, table = salaries(ada, format)
    ada(f"CREATE TABLE {table}_copy (who STRING) USING {format}")

    def start():
        writer = bob.spark.readStream.table(table).select("who").writeStream.format(format)
        return writer.option("checkpointLocation", db).toTable(f"{table}_copy")

    ada(f"GRANT SELECT ON DATABASE {db} TO bob")
    refused(start)
    ada(f"REVOKE SELECT ON DATABASE {db} FROM bob")
    ada(f"GRANT SELECT ON TABLE {table} TO bob")
    ada(f"GRANT MODIFY ON TABLE {table}_copy TO bob")
    stream = start()
    stream.processAllAvailable()
    assert ada(f"SELECT count(*) FROM {table}_copy") == [(3,)]
    writers = f"SELECT last_writer FROM hearth.system.tables WHERE database = '{db}'"
    eventually(lambda: ("bob",) in ada(writers), 10)
    ada(f"REVOKE {lost.format(table)} FROM bob")
    with pytest.raises(StreamingQueryException, match="INSUFFICIENT_PERMISSIONS.*bob may not"):
        stream.awaitTermination(20)


def test_losing_a_secret_stops_only_the_streams_that_run_python(server, ada, bob):
    headers = bearer(server.tokens.add("ada", "user"))
    url = f"{server.admin_url}/api/v1/secrets/for_streams"
    requests.put(url, json={"value": "made-up"}, headers=headers, timeout=20).raise_for_status()
    ada("GRANT READ ON SECRET for_streams TO bob")
    bob.spark.conf.set("spark.hearth.python.envFrom.KEY", "for_streams")
    rows = bob.spark.readStream.format("rate").load()
    plain = rows.writeStream.format("noop").start()
    python = rows.select(F.udf(lambda n: n, "long")("value")).writeStream.format("noop").start()
    ada("REVOKE READ ON SECRET for_streams FROM bob")
    with pytest.raises(StreamingQueryException, match="bob may not use the secret for_streams"):
        python.awaitTermination(20)
    assert not plain.awaitTermination(1)


def test_a_pipeline_needs_what_sql_needs(server, ada, bob):
    db, table = salaries(ada)
    ada(f"CREATE TABLE {db}.report AS SELECT 0 AS n")
    ada(f"GRANT SELECT ON VIEW {db}.report TO bob")

    def run():
        graph = create_dataflow_graph(bob.spark, None, db, {})
        sql = f"CREATE MATERIALIZED VIEW report AS SELECT count(*) AS n FROM {table}"
        SparkConnectGraphElementRegistry(bob.spark, graph).register_sql(sql, Path("report.sql"))
        list(start_run(bob.spark, graph, None, False, None, False, f"file:{home}/{db}"))

    home = bob.spark.conf.get("spark.hearth.home")
    for grant, action in (
        (f"SELECT ON TABLE {table}", f"read the table {table}"),
        (f"MODIFY ON TABLE {db}.report", f"write to the table {db}.report"),
    ):
        with pytest.raises(PySparkException):
            run()
        assert action in (server.data_dir / "audit.log").read_text()
        assert ada(f"FROM {db}.report") == [(0,)]
        ada(f"GRANT {grant} TO bob")
    run()
    assert bob(f"FROM {db}.report") == [(3,)]


def test_listings_show_only_what_the_user_has_a_right_on(server, ada, bob):
    db, table = salaries(ada)
    ada(f"CREATE VIEW {db}.open COMMENT 'for all' AS SELECT 1 AS a")
    ada(f"CREATE FUNCTION {db}.f() RETURN 1")
    headers = bearer(server.tokens.add("bob", "user"))

    def get(path):
        return requests.get(f"{server.admin_url}/api/v1/tables{path}", headers=headers, timeout=20)

    def seen():
        return (
            db in [one.name for one in bob.spark.catalog.listDatabases()],
            [one.name for one in bob.spark.catalog.listTables(db)],
            [one[1] for one in bob(f"SHOW VIEWS IN {db}")],
            bob(f"SELECT name, comment FROM hearth.system.tables WHERE database = '{db}'"),
            [one["name"] for one in get(f"?search={db}.").json()["tables"]],
        )

    assert seen() == (False, [], [], [], [])
    assert db not in str(bob(f"SHOW USER FUNCTIONS IN {db}"))
    bob.may_not(f"DESCRIBE FUNCTION {db}.f")
    bob.may_not(f"SHOW GRANTS ON TABLE {table}")
    ada(f"GRANT SELECT ON VIEW {db}.open TO bob, cy")
    assert seen() == (True, ["open"], ["open"], [("open", "for all")], ["open"])
    assert bob(f"SHOW GRANTS ON {db}.open") == [("bob", "SELECT", "TABLE", f"{db}.open")]
    assert [one["principal"] for one in get(f"/{db}/open/grants").json()["grants"]] == ["bob"]
    assert get(f"/{db}/salaries/grants").status_code == 404

    ada(f"GRANT SELECT ON SCHEMA {db} TO users")
    first = get(f"?search={db}&pageSize=1").json()
    second = get(f"?search={db}&pageSize=1&pageToken={first['nextPageToken']}").json()
    assert [page["tables"][0]["name"] for page in (first, second)] == ["open", "salaries"]


def test_global_views_and_cached_rows_are_their_makers(ada, bob):
    ada.spark.range(3).createGlobalTempView("adas")
    bob.may_not("FROM global_temp.adas")
    refused(bob.spark.range(1).createOrReplaceGlobalTempView, "adas")
    refused(bob.spark.catalog.dropGlobalTempView, "adas")
    assert bob("SHOW TABLES IN global_temp") == []
    assert ada.spark.catalog.dropGlobalTempView("adas")

    adas, bobs = ada.spark.range(71).cache(), bob.spark.range(72).cache()
    bob.spark.range(71).unpersist()
    bob.spark.catalog.clearCache()
    assert (adas.storageLevel.useMemory, bobs.storageLevel.useMemory) == (True, False)


def test_groups_and_owners(server, ada, bob, root):
    db, table = salaries(ada)
    ada.may_not("CREATE GROUP payroll")
    root("/* by a tool */ create group payroll;")
    ada(f"ALTER TABLE {table} OWNER TO Payroll")
    assert ("Owner", "payroll", "") in ada(f"DESCRIBE EXTENDED {table}")
    namesake = type(bob)(server, "payroll")
    namesake.may_not(f"FROM {table}")
    root("ALTER GROUP payroll ADD USER bob")
    assert ("payroll", ["bob"]) in root("SHOW GROUPS")
    bob(f"GRANT SELECT ON TABLE {table} TO `grace@example.com`")
    root("DROP GROUP payroll")
    root("CREATE GROUP payroll WITH USER bob")
    bob.may_not(f"FROM {table}")

    lines = map(json.loads, (server.data_dir / "audit.log").read_text().splitlines())
    told = [
        (one.get("who"), one["action"], one["result"]) for one in lines if table in one["target"]
    ]
    assert told[-4:] == [
        ("ada", "ChangeOwner", "succeeded"),
        ("payroll", "access", "refused: INSUFFICIENT_PERMISSIONS"),
        ("bob", "Grant", "succeeded"),
        ("bob", "access", "refused: INSUFFICIENT_PERMISSIONS"),
    ]


@pytest.mark.parametrize(
    ("sql", "says"),
    [
        ("GRANT SELECT ON TABLE {}.t TO grace@example.com", "backticks"),
        ("GRANT USAGE ON SCHEMA {} TO bob", "expected SELECT, MODIFY"),
        ("GRANT EXECUTE ON TABLE {}.t TO bob", "are SELECT, MODIFY"),
        ("GRANT SELECT ON TABLE {}.nope TO bob", "TABLE_OR_VIEW_NOT_FOUND"),
        ("GRANT READ ON SECRET nope TO bob", "Cannot find the secret nope"),
        ("GRANT READ FILES ON LOCATION '/mnt/*' TO bob", "wildcards"),
        ("ALTER GROUP nope ADD USER bob", "no group 'nope'"),
        ("DROP GROUP users", "everybody"),
        ("ALTER TABLE {}.t RENAME COLUMN owner TO boss", "RENAME COLUMN"),
    ],
)
def test_a_mistake_is_named(root, sql, says):
    db = new_database(root)
    root(f"CREATE TABLE {db}.t (owner INT)")
    with pytest.raises(PySparkException, match=says):
        root(sql.format(db))


def test_the_operators_catalog_is_closed_until_an_admin_grants(ada, bob, root):
    root("CREATE NAMESPACE other.SHOP")
    root("CREATE TABLE other.SHOP.STOCK (a INT)")
    for sql in ("FROM other.SHOP.STOCK", "CREATE TABLE other.SHOP.T (a INT)"):
        ada.may_not(sql)
    ada.may_not("CREATE NAMESPACE other.MINE")
    assert ada("SHOW NAMESPACES IN other") == ada("SHOW TABLES IN other.SHOP") == []

    root("GRANT CREATE ON DATABASE other.SHOP TO ada")
    ada("CREATE TABLE other.SHOP.T AS SELECT 1 AS a")
    ada("GRANT SELECT ON TABLE other.SHOP.T TO bob")
    ada("ALTER TABLE other.SHOP.T RENAME TO SHOP.U")
    assert bob("SHOW TABLES IN other.SHOP") == [("SHOP", "U", False)]
    assert bob("FROM other.SHOP.U") == [(1,)]
    for sql in ("INSERT INTO other.SHOP.U VALUES (2)", "DROP TABLE other.SHOP.U"):
        bob.may_not(sql)
    ada("DROP TABLE other.SHOP.U")
