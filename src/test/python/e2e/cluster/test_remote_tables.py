"""Tables, their commits, their owners and their audit lines, with the tasks on remote executors."""

import pytest
from pyspark.errors import PySparkException
from tables.conftest import *  # noqa: F403
from tables.targets import EVERY_KIND, numbers, targets
from tables.test_commits import *  # noqa: F403
from tables.test_formats import *  # noqa: F403
from tables.test_fresh_reads import *  # noqa: F403
from tables.test_left_folders import *  # noqa: F403
from tables.test_users import *  # noqa: F403

pytestmark = pytest.mark.extended
target = targets(EVERY_KIND)

# Each process has its own, as each pod has its own disk.
NOT_SHARED = "/proc/self/cwd"


def test_a_write_to_storage_that_is_not_shared_replaces_nothing(server, spark, tmp_path):
    folder = server.log.parent / "own"
    folder.mkdir()
    (folder / "old.csv").write_text("1\n")
    source = str(tmp_path / "source")
    numbers(spark, 2).write.parquet(source)

    for write in (
        lambda: numbers(spark, 2).write.mode("overwrite").csv(f"{NOT_SHARED}/own"),
        lambda: numbers(spark, 2).write.saveAsTable("unshared", path=f"{NOT_SHARED}/new"),
    ):
        with pytest.raises(PySparkException, match="must be shared") as caught:
            write()
        assert caught.value.getCondition() == "STORAGE_NOT_SHARED"
    stream = spark.readStream.schema("id long").parquet(source).writeStream
    stream = stream.option("checkpointLocation", str(tmp_path / "checkpoint"))
    with pytest.raises(PySparkException, match="must be shared"):
        stream.trigger(availableNow=True).start(f"{NOT_SHARED}/stream").awaitTermination(60)

    assert [path.name for path in folder.iterdir()] == ["old.csv"]
    assert not spark.catalog.tableExists("unshared")
