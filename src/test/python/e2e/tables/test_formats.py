"""Writes are all or nothing and keep each other's rows, in each format, for tables and paths."""

from pathlib import Path

import pytest
from harness import eventually
from pyspark.errors import PySparkException

from tables.targets import failing, held, numbers, numbers_in


def leftovers(server, target):
    """Records of changes, and staging folders where the storage is local."""
    return [*(server.data_dir / "commits").iterdir(), *Path(target.path).parent.rglob(".hearth-*")]


def test_a_write_that_fails_leaves_what_was_there(server, connect, spark, target):
    with pytest.raises(PySparkException, match="a bad row"):
        target.save(failing(spark))
    target.save(numbers(spark, 0, 1))

    for write, mode, options in [
        (target.save, "overwrite", {}),
        (target.insert, "overwrite", {}),
        (target.insert, "overwrite", {"partitionOverwriteMode": "dynamic"}),
        (target.insert, "append", {}),
    ]:
        with pytest.raises(PySparkException, match="a bad row"):
            write(failing(spark), mode, **options)

    assert target.read(connect("eve")) == [0, 1]
    eventually(lambda: not leftovers(server, target))


def test_an_append_neither_publishes_nor_loses_anothers_rows(connect, spark, target, tmp_path):
    bob = connect("bob")
    target.save(numbers(bob, 0))
    with held(spark, target.insert, tmp_path) as append:
        target.insert(numbers(bob, 10, 11))
        assert target.read(bob) == [0, 10, 11]
        with pytest.raises(PySparkException, match="a bad row"):
            target.insert(failing(bob))
        target.insert(numbers(bob, 30), "overwrite")
    append.result()

    assert target.read(bob) == [20, 21, 30]


def test_each_overwrite_replaces_what_it_should(connect, spark, target):
    bob = connect("bob")
    target.save(numbers(spark, 0, 1, 2))
    reused = target.frame(bob)
    assert numbers_in(reused) == [0, 1, 2]
    read = (lambda: numbers_in(reused)) if target.is_table else (lambda: target.read(bob))

    target.insert(numbers(spark, 11, 13), "overwrite", partitionOverwriteMode="dynamic")
    assert read() == ([0, 2, 11, 13] if target.partitioned else [11, 13])
    with pytest.raises(PySparkException, match="replaceWhere") as refused:
        target.insert(numbers(spark, 4), "overwrite", replaceWhere="value = 4")
    assert refused.value.getCondition() == "WRITE_WOULD_LOSE_ROWS"
    with pytest.raises(PySparkException, match="replaceWhere"):
        target.save(numbers(spark, 4), "overwrite", replaceWhere="value = 4")
    target.insert(numbers(spark, 21, 25), "overwrite")
    assert read() == [21, 25]
    target.save(numbers(spark, 35, 36), "overwrite")
    target.save(numbers(spark, 46), "append")
    target.save(numbers(spark, 57), "ignore")
    assert read() == [35, 36, 46]
