"""A view or a function reads with its owner's rights, and what it hides stays hidden."""

import json

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

from grants.team import HIDDEN, new_database, refused, salaries

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]


@pytest.fixture(params=["parquet", "delta"])
def db(request, ada):
    """Has the view `mine`, which shows everybody their own row."""
    db, table = salaries(ada, request.param)
    ada(
        f"CREATE VIEW {db}.mine AS SELECT who, team, pay, concat('x', pay) AS text,"
        f" 1 / (pay - {HIDDEN}) AS computed FROM {table} WHERE who IN (SELECT current_user())"
    )
    ada(f"GRANT SELECT ON VIEW {db}.mine TO users")
    return db


def test_no_expression_of_the_callers_meets_a_hidden_row(db, bob):
    @F.udf("boolean")
    def sees(pay):
        assert pay == 200, pay
        return True

    view = bob.spark.table(f"{db}.mine")
    for frame in (
        view.where(sees("pay")),
        view.where("computed < 5"),
        view.where("assert_true(team = 'it', team) IS NULL"),
        view.where("pay = 200 AND (pay = 200 OR raise_error(text))"),
        view.join(bob.spark.range(1), F.expr(f"id = floor(1 / abs(pay - {HIDDEN}))")),
    ):
        assert [row.pay for row in frame.collect()] == [200]
    with pytest.raises(PySparkException, match="x200") as caught:
        view.where("cast(text AS int) > 0").collect()
    assert HIDDEN not in str(caught.value)
    [(plan,)] = bob(f"EXPLAIN SELECT * FROM {db}.mine WHERE team = 'it' AND pay > 5")
    assert "GreaterThan(pay,5)" in plan and "= it)" in plan.split("PartitionFilters")[1]


def test_nothing_else_tells_of_the_table(db, bob):
    view = bob.spark.table(f"{db}.mine")
    narrowed = view.where("team > 'a'")
    assert len(narrowed.collect()) == 1 and narrowed.executionInfo.metrics is None
    for mode in ("", "FORMATTED"):
        assert "team=hr" not in str(bob(f"EXPLAIN {mode} FROM {db}.mine |> WHERE team = 'hr'"))
    refused(bob.spark.conf.set, "spark.sql.path.enabled", "true")
    names = f"{new_database(bob)}.names"
    bob(f"CREATE VIEW {names} AS SELECT 1")
    bob(f"ALTER VIEW {names} OWNER TO users")
    bob(f"ALTER VIEW {names} AS SELECT input_file_name() AS name FROM {db}.mine")
    bob.may_not(f"FROM {names}")
    refused(view.inputFiles)
    refused(view.explain, "cost")
    refused(view.select(F.input_file_name()).collect)
    for sql in ("SELECT pai FROM {0}.salaries", "SELECT s.pai FROM {0}.mine, {0}.salaries s"):
        assert "pay" not in bob.may_not(sql.format(db))
    bob.may_not(f"DESCRIBE {db}.salaries")
    with pytest.raises(PySparkException, match="UNRESOLVED_COLUMN"):
        bob(f"SELECT _metadata FROM {db}.mine")


def test_a_view_feeds_writes_and_caches_for_each_caller(db, bob, cy):
    for user, pay in ((bob, 200), (cy, int(HIDDEN))):
        view = user.spark.table(f"{db}.mine").select("pay").cache()
        assert view.collect() == [(pay,)]
    own = new_database(bob)
    for format in ("parquet", "delta"):
        bob(f"CREATE TABLE {own}.{format} USING {format} AS SELECT pay FROM {db}.mine")
        bob(f"INSERT INTO {own}.{format} SELECT pay FROM {db}.mine")
    bob(f"MERGE INTO {own}.delta USING {db}.mine ON false WHEN NOT MATCHED THEN INSERT *")
    assert bob(f"FROM {own}.parquet UNION ALL FROM {own}.delta") == [(200,)] * 5


@pytest.mark.parametrize("log", ["delta", "sink"])
def test_a_log_written_by_hand_reads_no_hidden_file(server, db, bob, log):
    assert bob(f"SELECT pay FROM {db}.mine") == [(200,)]
    [file] = (server.data_dir / f"warehouse/{db}.db/salaries/team=hr").glob("*.parquet")
    folder, size = server.home("bob") / f"{db}-{log}", file.stat().st_size
    entry = {"path": file.as_uri(), "size": size, "modificationTime": 1}
    if log == "delta":
        bob.spark.sql("SELECT 1 AS pay").write.format("delta").save(str(folder))
        added = {"add": {**entry, "partitionValues": {}, "dataChange": True}}
        (folder / f"_delta_log/{1:020}.json").write_text(json.dumps(added))
        refused(bob.spark.read.format("delta").load(str(folder)).collect)
    else:
        (folder / "_spark_metadata").mkdir(parents=True)
        line = json.dumps(
            {**entry, "isDir": False, "blockSize": 1, "blockReplication": 1, "action": "add"}
        )
        (folder / "_spark_metadata/0").write_text(f"v1\n{line}")
        reader = bob.spark.read.option("recursiveFileLookup", True)
        refused(lambda: reader.parquet(str(folder)).schema)
        refused(lambda: reader.schema("pay int").parquet(str(folder)).collect())


def test_a_view_has_its_owners_present_rights(ada, bob, cy):
    _, table = salaries(ada)
    view = f"{new_database(bob)}.v"
    ada(f"GRANT SELECT ON TABLE {table} TO bob")
    bob(f"CREATE VIEW {view} AS SELECT who, pay FROM {table}")
    bob(f"GRANT SELECT ON VIEW {view} TO cy")
    cy.spark.table(view).createTempView("held")
    assert len(cy("FROM held")) == 3

    bob(f"CREATE OR REPLACE VIEW {view} AS SELECT who FROM {table}")
    assert "earlier definition" in cy.may_not("FROM held")
    frame = cy.spark.table(view)
    assert frame.columns == ["who"] and frame.count() == 3
    ada(f"REVOKE SELECT ON TABLE {table} FROM bob")
    assert "bob may not read" in refused(frame.count)


def test_nobody_borrows_rights_by_handing_a_view_over_or_rewriting_it(ada, bob, root):
    _, table = salaries(ada)
    db = new_database(bob)
    ada(f"GRANT SELECT ON TABLE {table} TO bob")
    bob(f"GRANT CREATE ON DATABASE {db} TO ada")
    ada(f"CREATE VIEW {db}.rewritten AS SELECT 1 AS a")
    bob(f"ALTER VIEW {db}.rewritten AS SELECT * FROM {table}")
    bob(f"CREATE VIEW {db}.given AS SELECT * FROM {table}")
    bob(f"ALTER VIEW {db}.given OWNER TO ada")
    ada(f"REVOKE SELECT ON TABLE {table} FROM bob")
    bob.may_not(f"FROM {db}.rewritten")
    bob.may_not(f"FROM {db}.given")
    root(f"ALTER VIEW {db}.given OWNER TO ada")
    assert len(bob(f"FROM {db}.given")) == 3


def test_is_member_speaks_of_the_caller(ada, bob, cy, root):
    db, table = salaries(ada)
    root(f"CREATE GROUP {db} WITH USER bob")
    ada(f"CREATE VIEW {db}.v AS SELECT max(if(is_member('{db}'), pay, 0)) AS pay FROM {table}")
    ada(f"GRANT SELECT ON VIEW {db}.v TO users")
    frame = bob.spark.table(f"{db}.v").cache()
    assert frame.collect() == [(int(HIDDEN),)]
    cy("CREATE TEMPORARY FUNCTION is_member(g STRING) RETURN true")
    assert cy(f"FROM {db}.v") == [(0,)]
    ada(f"CREATE FUNCTION {db}.f() RETURN (SELECT 1 WHERE is_member('{db}'))")
    ada(f"GRANT EXECUTE ON FUNCTION {db}.f TO users")
    assert bob(f"SELECT {db}.f()") + cy(f"SELECT {db}.f()") == [(1,), (None,)]
    assert ("is_member",) not in bob("SHOW USER FUNCTIONS")
    root(f"ALTER GROUP {db} DROP USER bob")
    assert frame.collect() == [(0,)]


def test_functions(ada, bob):
    db, table = salaries(ada)
    mine = f"FROM {table} WHERE who IN (SELECT current_user())"
    ada(f"CREATE FUNCTION {db}.pay(t STRING) RETURN SELECT max(pay) {mine} AND team = t")
    ada(f"CREATE FUNCTION {db}.above(n INT) RETURNS TABLE RETURN SELECT pay {mine} AND pay > n")
    calls = [
        f"SELECT {db}.pay(t) FROM VALUES ('it') AS v(t)",
        f"SELECT * FROM {db}.above(1) WHERE assert_true(pay = 200) IS NULL",
        f"SELECT pay FROM VALUES (1) AS v(n), LATERAL {db}.above(n)",
    ]
    for sql in calls:
        bob.may_not(sql)
    ada(f"GRANT EXECUTE ON FUNCTION {db}.pay TO bob")
    ada(f"GRANT EXECUTE ON FUNCTION {db}.above TO bob")
    assert [bob(sql) for sql in calls] == [[(200,)]] * 3
    ada(f"GRANT MODIFY ON TABLE {table} TO bob")
    bob.may_not(f"FROM {db}.above((SELECT max(pay) FROM {table}))")
    bob.may_not(f"SELECT {db}.pay((SELECT max(team) FROM {table}))")
    bob(f"CREATE TEMPORARY FUNCTION peek() RETURN SELECT max(pay) FROM {table}")
    bob.may_not("SELECT peek()")
    bob.may_not(f"CREATE OR REPLACE FUNCTION {db}.pay(t STRING) RETURN 1")

    ada(f"CREATE OR REPLACE FUNCTION {db}.pay(t STRING) RETURN 0")
    assert bob(calls[0]) == [(0,)]
    ada(f"REVOKE EXECUTE ON FUNCTION {db}.pay FROM bob")
    bob.may_not(calls[0])


def test_a_functions_names_are_not_the_callers_to_choose(ada, bob):
    db, _ = salaries(ada)
    ada(f"USE {db}")
    ada("CREATE VIEW readers AS SELECT 'it' AS team")
    ada("CREATE FUNCTION top() RETURN SELECT max(pay) FROM salaries JOIN readers USING (team)")
    ada("GRANT EXECUTE ON FUNCTION top TO bob")
    bob("CREATE TEMPORARY VIEW readers AS SELECT 'hr' AS team")
    assert bob(f"SELECT {db}.top()") == [(200,)]


def test_a_view_of_a_file_in_its_owners_home(ada, bob):
    db = new_database(ada)
    ada.spark.range(5).write.parquet(db)
    ada(f"CREATE VIEW {db}.v AS SELECT * FROM parquet.`{db}` WHERE id < 2")
    ada(f"GRANT SELECT ON VIEW {db}.v TO bob")
    assert bob(f"FROM {db}.v") == [(0,), (1,)]
