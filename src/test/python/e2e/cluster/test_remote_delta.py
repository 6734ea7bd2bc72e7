"""--delta reaches executors that have only Spark's jars, beside the operator's own jars."""

import pytest
from harness import QUICK_JVM, eventually
from tables.test_delta import (  # noqa: F401
    FEW_TASKS,
    test_a_delta_table_is_written_merged_and_read_through_a_udf,
)

from cluster import user_jars
from cluster.standalone import Cluster

pytestmark = [pytest.mark.extended, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The package's own cluster has no core to spare for a second server."""
    running = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        assert eventually(running.is_up), running.logs()
        yield running
    finally:
        running.stop()


@pytest.fixture(scope="module")
def server(cluster, start_server, tmp_path_factory):
    running = start_server(
        *("--delta", "--master", cluster.url, *FEW_TASKS),
        *("--conf", f"spark.executor.extraJavaOptions={QUICK_JVM}"),
        *("--conf", "spark.cores.max=1"),
        *user_jars.build(tmp_path_factory.mktemp("jars")),
        env={"SPARK_LOCAL_IP": "127.0.0.1"},
    )
    yield running
    running.stop()


def test_the_operators_extension_runs_beside_deltas(spark):
    spark.sql("CREATE TABLE answers AS SELECT answer() AS id")
    spark.sql("UPDATE answers SET id = id + answer()")
    assert spark.table("answers").collect() == [(84,)]
