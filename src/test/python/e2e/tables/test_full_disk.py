"""The data folder lies on a small file system, in a mount namespace of the server's own."""

import contextlib
from pathlib import Path

import pytest
from harness import ROOT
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


@pytest.mark.parametrize(
    "drop",
    [lambda spark: spark.sql("DROP TABLE large"), lambda spark: spark.catalog.dropTable("large")],
    ids=["sql", "catalog"],
)
def test_a_drop_frees_a_full_disk(server, connect, spark, drop):
    spark.range(2).write.mode("overwrite").saveAsTable("small")
    spark.range(5_000_000).select(F.rand(1)).write.saveAsTable("large")
    filler = Path(f"/proc/{server.pid}/root{server.data_dir}/filler")
    with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
        for _ in range(150 * 256):
            file.write(bytes(4096))

    with pytest.raises(PySparkException, match="SESSION_NOT_STORED|No space left"):
        spark.range(7, 8).write.mode("overwrite").saveAsTable("small")
    drop(connect("bob"))

    spark.range(2, 3).write.insertInto("small")
    assert sorted(row.id for row in spark.table("small").collect()) == [0, 1, 2]
    assert not spark.catalog.tableExists("large")
    filler.unlink()
