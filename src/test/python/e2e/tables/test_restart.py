"""The default catalog outlives its server, and holds all that the last release's held."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from file_probes import write_jar
from harness import QUICK_JVM, eventually
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from released import tables as released_tables

from tables.statements import CHANGES, LATER_CHANGES, READS, answers

pytestmark = [pytest.mark.extended, pytest.mark.timeout(400)]


@pytest.fixture
def start(start_server):
    """Starts a server on a data folder, and gives it with a session. Each is killed in the end."""
    servers = []

    def start_on(data, *args, java=""):
        env = {"HEARTH_DATA_DIR": data, "HEARTH_JAVA_OPTS": f"{QUICK_JVM} {java}"}
        server = start_server("--conf=spark.sql.shuffle.partitions=1", *args, env=env)
        server.sessions = []
        servers.append(server)
        return server, session(server, "ada")

    yield start_on
    for server in servers:
        kill(server)


def session(server, user):
    spark = SparkSession.builder.remote(f"{server.connect_url}/;user_id={user}").create()
    # The client would otherwise retry a killed server for ten minutes.
    spark.client.set_retry_policies([])
    server.sessions.append(spark)
    return spark


def kill(server):
    server.process.kill()
    server.process.wait(20)
    # PySpark's functions read their settings from the first session that is not stopped.
    while server.sessions:
        server.sessions.pop().stop()


def test_answers_are_those_of_the_release_through_three_kills(start, tmp_path):
    data = tmp_path / "data"
    # One crash has left half a database, and the next comes while its schema is being made.
    (data / "metastore/metastore_db.new/seg0").mkdir(parents=True)
    server, spark = start(data)
    with ThreadPoolExecutor(1) as pool:
        creation = pool.submit(spark.sql, "CREATE DATABASE IF NOT EXISTS default_too")
        files = data / "metastore/metastore_db/seg0"
        eventually(files.exists)
        at_first = len(os.listdir(files))
        eventually(lambda: len(os.listdir(files)) > at_first)
        kill(server)
        assert creation.exception(60)

    actual = []
    for statements in (CHANGES, LATER_CHANGES, READS):
        server, spark = start(data)
        actual += answers(spark, data, statements)
        kill(server)

    # In a new metastore, Hive gives the default database to `public`. The release gave every
    # database to the server's account.
    assert released_tables.differences(actual).splitlines() == [
        f"""DESCRIBE DATABASE EXTENDED {name}: ["+('Owner', '{owner}')", "-('Owner', 'root')"]"""
        for name, owner in {"default": "public", "shop": "ada"}.items()
    ]
    assert os.listdir(server.log.parent) == ["server.log"], "written outside the data folder"


SERDE = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"


def test_a_metastore_from_the_hive_setting_opens_but_only_for_a_table(start, tmp_path):
    data, loaded = tmp_path / "data", tmp_path / "classes.txt"
    server, ada = start(data, "--conf=spark.sql.catalogImplementation=hive")
    rows = "VALUES (1, 'Oslo'), (2, 'Rome') AS t(Id, City)"
    ada.sql(f"CREATE TABLE visits USING parquet PARTITIONED BY (City) AS SELECT * FROM {rows}")
    ada.sql("CREATE VIEW north AS SELECT Id FROM visits WHERE City = 'Oslo'")

    jar = write_jar(
        tmp_path, "AdasFormat", "public AdasFormat() throws Exception {}", extends=SERDE
    )
    ada.sql(f"ADD JAR '{jar}'")
    ada.sql("CREATE TABLE hers (id int) ROW FORMAT SERDE 'AdasFormat'")
    with pytest.raises(PySparkException, match="AdasFormat"):
        session(server, "bob").sql("CREATE TABLE his (id int) ROW FORMAT SERDE 'AdasFormat'")
    kill(server)

    server, spark = start(data, java=f"-Xlog:class+load:file={loaded}::filecount=0")
    spark.range(2).write.parquet(str(tmp_path / "files"))
    spark.sql(f"SELECT * FROM parquet.`{tmp_path}/files`").createTempView("own")
    spark.table("own").createGlobalTempView("shared")
    spark.udf.register("same", lambda value: value, "long")
    spark.sql("CREATE TEMPORARY FUNCTION next(x long) RETURNS long RETURN x + 1")
    spark.sql("DECLARE total = 1")
    spark.sql("USE default")
    query = "SELECT sum(next(same(id))) + total FROM own JOIN global_temp.shared USING (id)"
    assert spark.sql(query).first()[0] == 4
    assert spark.catalog.dropTempView("own")
    metastore = r"hadoop\.hive\.metastore\S+|org\.datanucleus\S+|org\.apache\.derby\.impl\S+"
    assert re.findall(metastore, loaded.read_text()) == []

    assert spark.table("north").collect() == [(1,)]
    assert re.search(metastore, loaded.read_text())
    spark.sql("INSERT INTO visits VALUES (3, 'Oslo'), (4, 'Bern')")
    spark.sql("ALTER TABLE visits DROP PARTITION (City = 'Rome')")
    assert sorted(spark.table("visits").collect()) == [(1, "Oslo"), (3, "Oslo"), (4, "Bern")]
    assert spark.table("visits").columns == ["Id", "City"]
    spark.sql("DROP TABLE hers")
    spark.sql("CREATE TABLE sums PARTITIONED BY (Size) AS SELECT 1 AS id, 10 AS Size")
    assert server.stop() == 0
    kill(server)

    server, spark = start(data, "--conf=spark.sql.catalogImplementation=hive")
    spark.sql("INSERT INTO sums VALUES (2, 3)")
    assert spark.sql("SELECT * FROM sums WHERE Size > 9").collect() == [(1, 10)]
    assert sorted(spark.table("north").collect()) == [(1,), (3,)]
