"""A pipeline's refresh replaces a materialized view whole, or leaves it."""

import pytest
from pyspark.errors import PySparkException
from pyspark.pipelines.spark_connect_graph_element_registry import (
    SparkConnectGraphElementRegistry,
)
from pyspark.pipelines.spark_connect_pipeline import (
    create_dataflow_graph,
    handle_pipeline_events,
    start_run,
)
from query_probes import queries_of

from tables.test_users import audited


def refresh(spark, database, folder, sql):
    graph = create_dataflow_graph(spark, None, database, {})
    SparkConnectGraphElementRegistry(spark, graph).register_sql(sql, folder / "pipeline.sql")
    handle_pipeline_events(start_run(spark, graph, None, False, None, False, folder.as_uri()))


def test_a_failed_refresh_keeps_rows_and_columns(connect, spark, database, tmp_path):
    spark.conf.set("spark.sql.pipelines.maxFlowRetryAttempts", "0")
    views = """CREATE MATERIALIZED VIEW daily PARTITIONED BY (p) COMMENT '{}' AS SELECT {}, 1 AS p;
        CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM daily;"""
    refresh(spark, database, tmp_path, views.format("first", "explode(array(1, 2)) AS id"))
    bob = connect("bob")

    failing = "CAST(raise_error('a bad row') AS string) AS name"
    with pytest.raises(PySparkException):
        refresh(spark, database, tmp_path, views.format("failed", failing))
    assert sorted(bob.table(f"{database}.daily").collect()) == [(1, 1), (2, 1)]
    assert bob.table(f"{database}.total").collect() == [(2,)]

    refresh(spark, database, tmp_path, views.format("second", "'Ada' AS name"))
    assert [row.asDict() for row in bob.table(f"{database}.daily").collect()] == [
        {"name": "Ada", "p": 1}
    ]
    assert bob.table(f"{database}.total").collect() == [(1,)]
    assert bob.catalog.getTable(f"{database}.daily").description == "second"


def test_each_users_flows_run_as_that_user(server, connect, admin, database, tmp_path):
    for user in ("piper", "cleo"):
        sql = f"CREATE MATERIALIZED VIEW of_{user} AS SELECT current_user() AS who"
        spark = connect(user)
        refresh(spark, database, tmp_path, sql)
        run = f"Run the pipeline of of_{user}, stored in {tmp_path.as_uri()}"
        assert [query["text"] for query in queries_of(admin, spark)] == [run]
        assert spark.table(f"{database}.of_{user}").collect() == [(user,)]
        assert ("Write", f"spark_catalog.{database}.of_{user}", "succeeded") in audited(
            server, user
        )
