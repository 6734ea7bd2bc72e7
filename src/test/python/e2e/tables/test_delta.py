"""Delta on the default catalog: its history and the audit log name each user."""

import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from tables.test_users import audited

pytestmark = [pytest.mark.extended, pytest.mark.timeout(900)]


def test_deltas_commands_bear_their_users_name(start_server, tmp_path, request):
    only_central = tmp_path / "settings.xml"
    only_central.write_text(
        '<ivysettings><settings defaultResolver="central"/><resolvers>'
        '<ibiblio name="central" m2compatible="true"/></resolvers></ivysettings>'
    )
    server = start_server(
        "--packages=io.delta:delta-spark_4.2_2.13:4.4.1",
        f"--conf=spark.jars.ivySettings={only_central}",
        "--conf=spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
        "--conf=spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "--conf=spark.sql.shuffle.partitions=1",
        "--conf=spark.databricks.delta.snapshotPartitions=1",
        wait=False,
    ).wait_until_ready(600)
    ada, bob = (
        SparkSession.builder.remote(f"{server.connect_url}/;user_id={user}").create()
        for user in ("ada", "bob")
    )
    request.addfinalizer(ada.stop)
    request.addfinalizer(bob.stop)
    ada.range(1).write.format("delta").saveAsTable("t")
    bob.range(2).alias("s").mergeInto(
        "t", F.expr("s.id = t.id")
    ).whenNotMatched().insertAll().merge()
    bob.range(1).writeTo("t").append()
    bob.sql("UPDATE t SET id = 5 WHERE id = 1")
    bob.sql("DELETE FROM t")
    ada.range(1).write.format("delta").save(str(tmp_path / "path"))

    history = ada.sql("DESCRIBE HISTORY t").orderBy("version").collect()
    assert [row.userName for row in history] == ["ada", "bob", "bob", "bob", "bob"]
    bob.sql("DROP TABLE t")
    table = "spark_catalog.default.t"
    assert audited(server, "ada") == [
        ("Write", table, "succeeded"),
        ("Write", str(tmp_path / "path"), "succeeded"),
    ]
    assert audited(server, "bob") == [
        (action, table, "succeeded")
        for action in ("Merge", "Write", "Update", "Delete", "DropTable")
    ]
