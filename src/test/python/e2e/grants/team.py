"""The users of these tests, and what a refusal looks like."""

import uuid

import pytest
from pyspark.errors import PySparkException

SALARIES = [("ada", "it", 100), ("bob", "it", 200), ("cy", "hr", 987654)]
HIDDEN = "987654"


def refused(action, *args):
    """The message of the refusal that the action must end in."""
    with pytest.raises(PySparkException) as caught:
        action(*args)
        pytest.fail(f"Not refused: {args}")
    error = caught.value
    told = (error.getCondition(), error.getSqlState())
    assert told == ("INSUFFICIENT_PERMISSIONS", "42501"), str(error)[:2000]
    return str(error).split("JVM stacktrace")[0]


class User:
    """A session. Calling it runs SQL, and gives the sorted rows."""

    def __init__(self, server, name, roles="user"):
        self.spark = server.session(name, roles)

    def __call__(self, sql):
        return sorted(map(tuple, self.spark.sql(sql).collect()), key=repr)

    def may_not(self, sql):
        return refused(self, sql)


def new_database(owner):
    name = f"d{uuid.uuid4().hex[:8]}"
    owner(f"CREATE DATABASE {name}")
    return name


def salaries(owner, format="parquet"):
    """Makes a table in a database of its own, and gives both names."""
    db = new_database(owner)
    rows = ", ".join(map(str, SALARIES))
    owner(
        f"CREATE TABLE {db}.salaries USING {format} PARTITIONED BY (team) AS"
        f" SELECT who, pay, team FROM VALUES {rows} AS v(who, team, pay)"
    )
    return db, f"{db}.salaries"
