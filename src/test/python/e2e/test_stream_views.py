"""The temporary views that a foreachBatch function makes are its stream's own."""

import contextlib
import time

import pytest
from harness import eventually
from restart.servers import Restartable


@pytest.fixture
def start(spark, tmp_path):
    """Starts a stream whose one row is its name."""
    streams = []

    def start_stream(name, function):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.txt").write_text(name)
        writer = spark.readStream.text(str(tmp_path / name)).writeStream.foreachBatch(function)
        streams.append(writer.trigger(availableNow=True).start())
        return streams[-1]

    yield start_stream
    for stream in streams:
        stream.stop()


def test_two_streams_and_their_client_use_one_name(spark, start, tmp_path):
    def function(name):
        def handle(batch, _):
            session = batch.sparkSession
            batch.createOrReplaceTempView("updates")
            session.sql("CREATE TEMP VIEW loud AS SELECT upper(value) FROM updates")
            session.table("lookup").collect()
            (tmp_path / f"{name}.ready").touch()
            deadline = time.monotonic() + 60
            while not (tmp_path / f"{name}.go").exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            # Spark analyzes a renaming at once, and both workers send the same bytes for it. So
            # the plan cache must tell them apart too.
            frames = [session.table("updates").withColumnRenamed("value", "word")]
            frames += [session.table("loud"), session.table("lookup")]
            words = [frame.first()[0] for frame in frames]
            session.catalog.dropTempView("updates")
            words += sorted(row.viewName for row in session.sql("SHOW VIEWS").collect() if row[2])
            (tmp_path / f"{name}.seen").write_text(" ".join(words))

        return handle

    spark.sql("SELECT 'client'").createTempView("updates")
    spark.sql("SELECT 'old'").createTempView("lookup")
    streams = {name: start(name, function(name)) for name in ("north", "south")}
    eventually(lambda: all((tmp_path / f"{name}.ready").exists() for name in streams))
    spark.sql("SELECT 'new'").createOrReplaceTempView("lookup")

    for name, stream in streams.items():
        assert spark.table("updates").first()[0] == "client"
        assert not spark.catalog.tableExists("loud")
        (tmp_path / f"{name}.go").touch()
        assert stream.awaitTermination(60)
        assert (tmp_path / f"{name}.seen").read_text() == f"{name} {name.upper()} new lookup loud"


@pytest.mark.extended
def test_a_streams_views_are_not_stored_as_the_sessions(tmp_path):
    def handle(batch, _):
        batch.createOrReplaceTempView("updates")
        (tmp_path / "made").touch()

    with contextlib.closing(Restartable(tmp_path)) as server:
        spark = server.connect(eager=True)
        spark.sql("SELECT 'client'").createTempView("updates")
        (tmp_path / "in").mkdir()
        spark.readStream.text(str(tmp_path / "in")).writeStream.foreachBatch(handle).start()
        # The row comes now, so that the function's request is the last one before the restart.
        (tmp_path / "in" / "1.txt").write_text("stream")
        eventually((tmp_path / "made").exists)
        server.restart()
        assert spark.table("updates").first()[0] == "client"
