"""A session's uploads are its own and end with it, and a failed query's shuffle files go."""

import contextlib
import os
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from file_probes import (
    clone_of,
    holding,
    in_tasks,
    on_disk,
    server_uuid,
    write,
    write_jar,
    write_zip,
)
from harness import eventually
from pyspark import SparkFiles
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

ISOLATION = "spark.sql.artifact.isolation.enabled"
USERS = ("ada", "bob")


def upload_under_one_name(spark, folder, text):
    spark.addArtifacts(write(folder, "mine.py", f"TEXT = {text!r}"), pyfile=True)
    spark.addArtifacts(write(folder, "mine.txt", text), file=True)
    spark.addArtifacts(write_zip(folder, "mine.zip", {"inside": text}) + "#box", archive=True)
    spark.sql(f"ADD FILE '{write(folder, 'added.txt', text)}'")
    spark.sql(f"ADD ARCHIVE '{write_zip(folder, 'added.zip', {'inside': text})}#crate'")


def seen_under_that_name(spark):
    def read():
        import mine

        names = ("mine.txt", "box/inside", "added.txt", "crate/inside")
        return "/".join({mine.TEXT, *(Path(SparkFiles.get(name)).read_text() for name in names)})

    return in_tasks(spark, read)


@pytest.mark.parametrize(
    "options",
    [{}, pytest.param({ISOLATION: "false"}, marks=pytest.mark.extended)],
    ids=["as-it-comes", "isolation-off"],
)
def test_uploads_of_one_name_stay_apart(connect, tmp_path, options):
    sessions = {user: connect(user, options) for user in USERS}
    for user, spark in sessions.items():
        upload_under_one_name(spark, tmp_path / user, user)
    third = connect("cyd", options)

    assert third.range(3).count() == 3
    assert third.sql("LIST FILES").collect() == third.sql("LIST ARCHIVES").collect() == []
    for user, spark in sessions.items():
        assert seen_under_that_name(spark) == {user}
        assert spark.sql("LIST FILES").count() == 3


@pytest.mark.extended
def test_jars_of_one_name_stay_apart(connect, tmp_path):
    call = "SELECT reflect('Mine', 'text', id) FROM range(0, 2, 1, 2)"
    sessions = {user: connect(user) for user in ("ada", "bob", "cyd")}
    for user, spark in sessions.items():
        body = f'public static String text(long id) {{ return "{user}"; }}'
        jar = write_jar(tmp_path / user, "Mine", body)
        if user == "cyd":
            spark.addArtifacts(jar)
        else:
            spark.sql(f"ADD JAR '{jar}'")

    for user, spark in sessions.items():
        assert {row[0] for row in spark.sql(call).collect()} == {user}
    stranger = connect("dee")
    assert not [row for row in stranger.sql("LIST JARS").collect() if "Mine" in row[0]]
    with pytest.raises(PySparkException, match="Mine"):
        stranger.sql(call).collect()
    with pytest.raises(PySparkException, match="has no file .*missing.jar"):
        stranger.sql(f"ADD JAR '{tmp_path}/missing.jar'")


@pytest.mark.extended
def test_a_clone_has_a_copy_that_outlives_the_original(server, spark, tmp_path):
    spark.addArtifacts(write(tmp_path, "both.txt", "both"), file=True)
    original = server_uuid(spark)
    with clone_of(spark) as clone:
        spark.addArtifacts(write(tmp_path / "a", "later.txt", "original"), file=True)
        clone.addArtifacts(write(tmp_path / "b", "later.txt", "clone"), file=True)
        spark.stop()
        eventually(lambda: not any(original in str(path) for path in on_disk(server)), 30)

        def read():
            return Path("both.txt").read_text() + " " + Path("later.txt").read_text()

        assert in_tasks(clone, read) == {"both clone"}


@pytest.mark.parametrize(
    "ended_by", ["client", pytest.param("operator", marks=pytest.mark.extended)]
)
def test_all_of_a_session_s_files_end_with_it(server, connect, admin, tmp_path, ended_by):
    bystander = connect("bob")
    bystander.addArtifacts(write(tmp_path, "kept.txt", "kept"), file=True)
    spark = connect(
        options={
            "spark.sql.session.localRelationCacheThreshold": "10",
            "spark.sql.artifact.cacheStorageLevel": "DISK_ONLY",
        }
    )
    content = os.urandom(50_001)
    archive = write_zip(tmp_path, "model.zip", {"weights": content})
    spark.addArtifacts(write(tmp_path, "table.bin", content), file=True)
    spark.addArtifacts(archive + "#model", archive=True)
    # Spark clones the session for a cache, uploads and local relations included.
    frame = spark.createDataFrame([(n,) for n in range(50)], "id long").cache()
    assert frame.count() == 50
    frame.unpersist()
    roots = {Path(folder).parents[1] for folder in in_tasks(spark, os.getcwd)}
    name = server_uuid(spark)

    def leftovers():
        paths = on_disk(server, *roots)
        copies = holding(paths, content) | holding(paths, Path(archive).read_bytes())
        return copies | {path for path in paths if name in path.name}

    before = [path.name for path in leftovers()]
    assert {"table.bin", "model.zip", "weights", name} <= set(before)
    assert any(file.startswith("cache_") for file in before)

    if ended_by == "client":
        spark.stop()
    else:
        assert admin("DELETE", f"/sessions/{spark.session_id}", params={"user": "ada"}).ok

    with contextlib.suppress(AssertionError):
        eventually(lambda: not leftovers(), 30)
    assert leftovers() == set()
    assert in_tasks(bystander, lambda: Path("kept.txt").read_text()) == {"kept"}


def test_an_archive_that_cannot_be_unpacked_costs_the_session_nothing(spark, tmp_path):
    with pytest.raises(PySparkException, match="broken.zip cannot be unpacked"):
        spark.addArtifacts(write(tmp_path, "broken.zip", "no zip"), archive=True)
    with pytest.raises(PySparkException, match="cannot be unpacked into"):
        spark.addArtifacts(write_zip(tmp_path, "fine.zip", {"a": "a"}) + "#.", archive=True)

    assert spark.range(3).count() == 3


def shuffle_files(server):
    return {path for path in on_disk(server) if path.name.startswith("shuffle_")}


def waits_for(gate, then):
    """A function that says that it has begun, and goes on once the gate opens."""

    def wait(value):
        gate.with_suffix(".reached").touch()
        deadline = time.monotonic() + 60
        while not gate.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return then(value)

    return F.udf(wait, "long").asNondeterministic()


@pytest.mark.parametrize(
    "ending",
    [
        "fails",
        *(
            pytest.param(ending, marks=pytest.mark.extended)
            for ending in ("is cancelled", "fails without adaptive execution", "fails in a write")
        ),
    ],
)
def test_shuffle_files_go_when_their_query(server, connect, tmp_path, ending):
    spark = connect(options={"spark.sql.adaptive.enabled": str("adaptive" not in ending)})
    earlier = shuffle_files(server)
    gate = tmp_path / "gate"
    fail = waits_for(gate, lambda value: value // 0)
    query = spark.range(0, 100, 1, 2).repartition(2).select(fail("id")).repartition(3)

    def write_out():
        query.write.parquet(str(tmp_path / "table"))

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(write_out if "write" in ending else query.collect)
        eventually(gate.with_suffix(".reached").exists)
        assert shuffle_files(server) - earlier
        spark.interruptAll() if ending == "is cancelled" else gate.touch()
        assert running.exception(60)

    eventually(lambda: shuffle_files(server) <= earlier, 10)


@pytest.mark.extended
def test_a_failure_spares_the_shuffles_that_a_frame_shares(server, spark, tmp_path):
    calls = tmp_path / "calls"
    calls.mkdir()

    @F.udf("long")
    def counted(value):
        (calls / uuid.uuid4().hex).touch()
        return value

    def shuffled():
        return spark.range(0, 4, 1, 2).select(counted("id").alias("id")).repartition(2)

    earlier = shuffle_files(server)
    frames = [shuffled().localCheckpoint(eager=False), shuffled().cache()]
    assert [frame.limit(1).count() for frame in frames] == [1, 1]
    shared = shuffle_files(server) - earlier
    computed = len(list(calls.iterdir()))

    for frame in frames:
        with pytest.raises(PySparkException, match="on purpose"):
            frame.repartition(3).select(F.raise_error(F.lit("on purpose"))).collect()
    eventually(lambda: shuffle_files(server) <= earlier | shared, 10)

    assert shared & shuffle_files(server)
    for frame in frames:
        assert sorted(row[0] for row in frame.collect()) == [0, 1, 2, 3]
    assert len(list(calls.iterdir())) == computed
