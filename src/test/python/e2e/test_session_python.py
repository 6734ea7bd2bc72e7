"""A session's packages follow the rules of its snapshot, and its workers are forked."""

import os
import sys

import pytest
from file_probes import clone_of, in_tasks
from package_index import wheel
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.datasource import DataSource

PACKAGES = "spark.hearth.python.packages"


def ask_for(spark, folder, version):
    # A wheel that is written again holds other times, and so is another set.
    package = next(folder.glob(f"greeter-{version}-*"), None) or wheel(folder, "greeter", version)
    spark.addArtifacts(str(package), file=True)
    spark.conf.set(PACKAGES, os.path.basename(package))


def version_in(spark):
    return in_tasks(spark, lambda: __import__("greeter").VERSION)


def test_a_change_reaches_the_next_query_and_no_other_session(connect, tmp_path):
    spark = connect()
    ask_for(spark, tmp_path, "1.0")
    version = F.udf(lambda _: __import__("greeter").VERSION)
    reused, cached = (
        spark.range(1).select(version("id")),
        spark.range(2).select(version("id")).cache(),
    )
    assert (reused.first()[0], cached.collect()[0][0]) == ("1.0", "1.0")

    with clone_of(spark) as clone:
        ask_for(spark, tmp_path, "2.0")
        assert (reused.first()[0], cached.collect()[0][0]) == ("2.0", "1.0")
        assert version_in(clone) == {"1.0"}
    assert cached.unpersist().collect()[0][0] == "2.0"
    with pytest.raises(PySparkException, match="No module named 'greeter'"):
        version_in(connect("bob"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")
def test_sessions_with_one_set_share_a_fork_server_that_outlasts_them(connect, tmp_path):
    first, second = connect(), connect("bob")
    ask_for(first, tmp_path, "1.0")
    parents = in_tasks(first, os.getppid)
    assert parents.isdisjoint(in_tasks(second, os.getppid))
    first.stop()

    ask_for(second, tmp_path, "1.0")
    assert in_tasks(second, os.getppid) == parents


def test_a_session_s_own_interpreter_wins_in_planning_too(spark, tmp_path):
    class Named(DataSource):
        def schema(self):
            return f"{os.environ.get('WRAPPED', 'no')} string"

    wrapper = tmp_path / "python"
    wrapper.write_text(f'#!/bin/sh\nWRAPPED=yes exec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    spark.conf.set("spark.sql.execution.pyspark.python", str(wrapper))
    ask_for(spark, tmp_path, "1.0")
    spark.dataSource.register(Named)

    assert spark.read.format("Named").load().columns == ["yes"]
    with pytest.raises(PySparkException, match="No module named 'greeter'"):
        version_in(spark)
