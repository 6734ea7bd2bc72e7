"""The metastore and warehouse of commit 601cd9d in `tables.tar.xz`, with that release's answers.

A metastore holds absolute paths, so the archive is made and unpacked in one fixed folder. To make
it again, from src/test/python/e2e: python -m released.tables CHECKOUT
"""

import json
import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from harness import Server
from pyspark.sql import SparkSession
from tables.statements import CHANGES, LATER_CHANGES, READS, RELEASED_CHANGES, answers

ARCHIVE = Path(__file__).with_name("tables.tar.xz")
DATA = Path("/tmp/hearth-released-tables")
HIVES = re.compile(r"(, |,\\n  )?'?(transient_lastDdlTime|serialization\.format)'? ?= ?'?\d+'?")


def city(table, number):
    rows = f"SELECT {number} AS id, 'New York' AS city"
    return f"CREATE TABLE {table} PARTITIONED BY (city) AS {rows}"


# That release leaves the partitions of a renamed table pointing at other folders.
RENAMES = [
    "CREATE DATABASE moves",
    city("moves.once", 1),
    "ALTER TABLE moves.once RENAME TO moves.twice",
    "ALTER TABLE moves.twice RENAME TO moves.renamed",
    *(
        statement
        for name in ("a", "b")
        for statement in (
            city(f"moves.{name}", 2).replace("New York", "Oslo"),
            f"ALTER TABLE moves.{name} RENAME TO moves.{name}_old",
            city(f"moves.{name}", 3).replace("New York", "Oslo"),
        )
    ),
]


def unpack():
    shutil.rmtree(DATA, ignore_errors=True)
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(DATA, filter="data")


def differences(actual):
    """Where these answers are not the release's."""
    with tarfile.open(ARCHIVE) as archive:
        expected = dict(json.load(archive.extractfile("answers.json")))
    return "\n".join(
        f"{statement}: {difference(answer, expected[statement])}"
        for statement, answer in actual
        if without_hives(answer) != expected[statement]
    )


def without_hives(answer):
    """Hive's catalog adds two properties of its own to a view or a partition."""
    if isinstance(answer, str):
        return answer
    rows = (HIVES.sub("", row) for row in answer)
    return [row for row in rows if row != "('Storage Properties', '[]', '')"]


def difference(one, other):
    if isinstance(one, str) or isinstance(other, str):
        return str(one)[:400], str(other)[:400]
    return [f"{'+-'[row in other]}{row[:200]}" for row in sorted(set(one) ^ set(other))]


def run(checkout, statements):
    with tempfile.TemporaryDirectory() as folder:
        launcher = checkout / "bin" / "hearth"
        server = Server(Path(folder), launcher=launcher, env={"HEARTH_DATA_DIR": DATA})
        try:
            url = f"{server.wait_until_ready().connect_url}/;user_id=ada"
            spark = SparkSession.builder.remote(url).create()
            found = answers(spark, DATA, statements)
            spark.stop()
        finally:
            server.stop()
    assert [one for one in found if str(one[1]).startswith("Failed")] == []
    return found


def record(checkout):
    shutil.rmtree(DATA, ignore_errors=True)
    found = run(checkout, CHANGES + RELEASED_CHANGES + RENAMES)
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for name in ("metastore/metastore_db", "warehouse", "elsewhere"):
            archive.add(DATA / name, name)
        found += run(checkout, LATER_CHANGES + READS)
        (DATA / "answers.json").write_text(json.dumps(found))
        archive.add(DATA / "answers.json", "answers.json")
    shutil.rmtree(DATA)


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
