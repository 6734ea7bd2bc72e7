"""A log or a checkpoint in a home can name any path, and the JVM must not follow it out."""

import json
import zipfile

import pytest
from file_probes import write
from pyspark.errors import PySparkException

from confinement.site import CONDITION, SECRET, refusal
from confinement.ways import JAVA

STATUS = {"isDir": False, "modificationTime": 0, "blockReplication": 1, "blockSize": 1}
ROCKS = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"


@pytest.fixture(scope="module")
def private_rows(server):
    """A Parquet file of a table that the confined user never names."""
    spark = server.session("tess", "trusted")
    spark.sql(f"CREATE TABLE unnamed USING parquet AS SELECT '{SECRET}' AS value")
    yield next((server.data_dir / "warehouse/unnamed").glob("*.parquet"))
    spark.sql("DROP TABLE unnamed")


def only_the_trusted_read_it(spark, trusted, read):
    assert read(trusted) == [(SECRET,)]
    with pytest.raises(PySparkException, match=CONDITION):
        read(spark)


@pytest.mark.parametrize("encoded", [False, True])
def test_a_sinks_log(server, spark, trusted, tmp_path, encoded):
    path = f"{server.home()}{'/%2e%2e' * 3}/secret.txt" if encoded else server.secret_file
    entry = {"path": f"file://{path}", "size": len(SECRET), "action": "add"}
    write(tmp_path, "_spark_metadata/0", "v1\n" + json.dumps(entry | STATUS))
    only_the_trusted_read_it(
        spark, trusted, lambda one: one.read.text(str(tmp_path), recursiveFileLookup=True).collect()
    )


def test_a_sinks_log_has_no_footer_read(server, spark, trusted, tmp_path):
    """Parquet's error quotes the last four bytes, and it is read on a thread beside the task's."""
    entry = {"path": server.secret_file.as_uri(), "size": len(SECRET), "action": "add"}
    write(tmp_path, "_spark_metadata/0", "v1\n" + json.dumps(entry | STATUS))
    for session, expected in ((trusted, "(?i)magic number"), (spark, CONDITION)):
        with pytest.raises(PySparkException, match=expected):
            assert session.read.parquet(str(tmp_path), recursiveFileLookup=True).schema


@pytest.mark.extended
def test_a_columns_name_in_a_constraint_is_no_java(spark, tmp_path):
    table = f"delta.`{tmp_path}`"
    mapped = "TBLPROPERTIES (delta.columnMapping.mode = 'name')"
    spark.sql(f"CREATE TABLE {table} (`{JAVA}` int) USING delta {mapped}")
    spark.sql(f"ALTER TABLE {table} ADD CONSTRAINT positive CHECK (`{JAVA}` > 0)")
    spark.sql(f"INSERT INTO {table} VALUES (1)")
    with pytest.raises(PySparkException, match="CHECK constraint positive") as caught:
        spark.sql(f"INSERT INTO {table} VALUES (0)")
    assert SECRET not in str(caught.value)


def test_a_delta_log(spark, trusted, tmp_path, private_rows):
    column = {"name": "value", "type": "string", "nullable": True, "metadata": {}}
    schema = json.dumps({"type": "struct", "fields": [column]})
    table = {"id": "1", "format": {"provider": "parquet", "options": {}}, "schemaString": schema}
    file = {"path": private_rows.as_uri(), "size": private_rows.stat().st_size}
    actions = [
        {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}},
        {"metaData": {**table, "partitionColumns": [], "configuration": {}}},
        {"add": {**file, "partitionValues": {}, "modificationTime": 0, "dataChange": True}},
    ]
    write(tmp_path, f"_delta_log/{0:020}.json", "\n".join(map(json.dumps, actions)))
    only_the_trusted_read_it(
        spark, trusted, lambda one: one.read.format("delta").load(str(tmp_path)).collect()
    )


@pytest.mark.extended
def test_a_delta_logs_properties(spark, trusted, tmp_path):
    trusted.sql(
        f"CREATE TABLE delta.`{tmp_path}` (id long) USING delta TBLPROPERTIES (fs.made.up = 'a.B')"
    )
    trusted.range(1).write.save(str(tmp_path), "delta", "append")
    refusal(lambda: spark.range(1).write.save(str(tmp_path), "delta", "append"))


def test_a_checkpoint_with_the_id_of_anothers_stream(connect, tmp_path):
    def start(user, **options):
        lines = connect(user).readStream.format("rate").load()
        return lines.writeStream.format("noop").trigger(processingTime="1 hour").start(**options)

    bobs = start("bob")
    write(tmp_path, "metadata", json.dumps({"id": bobs.id}))
    refusal(lambda: start("ada", checkpointLocation=str(tmp_path)))
    assert bobs.isActive


def run_once(frame, folder):
    writer = frame.writeStream.format("noop").outputMode("update").trigger(once=True)
    writer.start(checkpointLocation=str(folder / "checkpoint")).awaitTermination(90)


def rewrite(file, change):
    file.write_bytes(change(file.read_bytes()))
    for checksum in file.parent.glob(f"*{file.name}*.crc"):
        checksum.unlink()


@pytest.mark.extended
def test_a_sources_log_has_nothing_deleted(server, spark, tmp_path):
    victim = server.folder / "victim.txt"
    victim.write_text("kept")
    first = write(tmp_path, "in/first.txt", "line")
    lines = spark.readStream.option("cleanSource", "delete").text(str(tmp_path / "in"))
    run_once(lines, tmp_path)
    log = tmp_path / "checkpoint/sources/0/0"
    rewrite(log, lambda text: text.replace(first.encode(), bytes(victim)))
    assert str(victim) in log.read_text()

    write(tmp_path, "in/second.txt", "line")
    with pytest.raises(PySparkException, match=CONDITION):
        run_once(lines, tmp_path)
    assert victim.read_text() == "kept"


@pytest.mark.extended
def test_a_rocksdb_checkpoint(spark, tmp_path):
    spark.conf.set("spark.sql.streaming.stateStore.providerClass", ROCKS)
    spark.conf.set("spark.sql.streaming.stateStore.rocksdb.changelogCheckpointing.enabled", "false")
    spark.conf.set("spark.sql.streaming.stateStore.unloadOnCommit", "true")
    spark.conf.set("spark.sql.shuffle.partitions", "1")
    write(tmp_path, "in/first.txt", "line")
    counts = spark.readStream.text(str(tmp_path / "in")).groupBy("value").count()
    run_once(counts, tmp_path)

    def lead_upwards(_):
        with zipfile.ZipFile(snapshot) as old, zipfile.ZipFile(tmp_path / "new.zip", "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b'FileName":"', b'FileName":"../'))
        return (tmp_path / "new.zip").read_bytes()

    (snapshot,) = tmp_path.glob("checkpoint/state/0/0/1*.zip")
    rewrite(snapshot, lead_upwards)
    write(tmp_path, "in/second.txt", "line")
    with pytest.raises(PySparkException, match=CONDITION):
        run_once(counts, tmp_path)
