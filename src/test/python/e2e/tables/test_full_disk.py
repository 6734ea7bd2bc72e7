"""The data folder lies on a small file system, in a mount namespace of the server's own."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest
from harness import ROOT, eventually
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]

LAUNCHER = """#!/bin/sh
mkdir -p "$HEARTH_DATA_DIR"
exec unshare --user --map-root-user --mount sh -c \\
  'mount -t tmpfs -o size=150m tmpfs "$HEARTH_DATA_DIR" && exec "$0" "$@"' '{}' "$@"
"""


@pytest.fixture(scope="module")
def server(start_server, tmp_path_factory):
    launcher = tmp_path_factory.mktemp("launcher") / "hearth"
    launcher.write_text(LAUNCHER.format(ROOT / "bin" / "hearth"))
    launcher.chmod(0o755)
    return start_server(launcher=launcher)


@pytest.fixture
def disk(server):
    """The data folder as the server sees it."""
    folder = Path(f"/proc/{server.pid}/root{server.data_dir}")
    yield folder
    (folder / "filler").unlink(missing_ok=True)


def fill(disk):
    with contextlib.suppress(OSError), (disk / "filler").open("wb", buffering=0) as file:
        for _ in range(150 * 256):
            file.write(bytes(4096))


@pytest.mark.parametrize("kind", ["parquet", "orc", "csv"])
def test_a_write_that_does_not_fit_gives_its_room_back(server, spark, disk, kind):
    spark.range(1).write.format(kind).save(f"{server.data_dir}/tiny-{kind}")
    fill(disk)
    os.truncate(disk / "filler", (disk / "filler").stat().st_size - (8 << 20))

    rows = spark.range(0, 3_000_000, 1, 2).select(F.rand(1))
    with pytest.raises(PySparkException, match="No space left"):
        rows.write.format(kind).save(f"{server.data_dir}/large-{kind}")

    assert eventually(lambda: shutil.disk_usage(disk).free > 7 << 20, 5)


@pytest.mark.parametrize(
    "drop",
    [lambda spark: spark.sql("DROP TABLE large"), lambda spark: spark.catalog.dropTable("large")],
    ids=["sql", "catalog"],
)
def test_a_drop_frees_a_full_disk(server, connect, spark, disk, drop):
    spark.range(2).write.mode("overwrite").saveAsTable("small")
    spark.range(5_000_000).select(F.rand(1)).write.saveAsTable("large")
    fill(disk)

    with pytest.raises(PySparkException, match="SESSION_NOT_STORED|No space left"):
        spark.range(7, 8).write.mode("overwrite").saveAsTable("small")
    drop(connect("bob"))

    spark.range(2, 3).write.insertInto("small")
    assert sorted(row.id for row in spark.table("small").collect()) == [0, 1, 2]
    assert not spark.catalog.tableExists("large")


def test_on_a_full_disk_a_scan_works_and_a_shuffle_says_why_it_fails(spark, disk):
    spark.range(0, 4, 1, 2).write.saveAsTable("scanned")
    fill(disk)

    assert len(spark.sql("SELECT * FROM scanned").collect()) == 4
    with pytest.raises(PySparkException, match="No space left"):
        spark.sql("SELECT count(*) FROM scanned").collect()
