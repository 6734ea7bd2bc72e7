"""Other packages run these tests too, and import what they need from here."""

import uuid

import pytest

from tables.targets import Target, targets

# cluster/test_remote_tables.py tries every kind.
target = targets([("table", "parquet", True), ("path", "csv", False)])


@pytest.fixture
def storage(tmp_path):
    """A folder that does not exist yet."""
    return f"{tmp_path}/with space"


@pytest.fixture
def database(spark, storage):
    """A new database in the storage, which is also the session's current one."""
    name = f"d{uuid.uuid4().hex[:8]}"
    spark.sql(f"CREATE DATABASE {name} LOCATION '{storage}'")
    spark.sql(f"USE {name}")
    yield name
    spark.sql(f"DROP DATABASE IF EXISTS {name} CASCADE")


@pytest.fixture(params=[True, False], ids=["partitioned", "plain"])
def table(request, database, storage):
    return Target(database, storage, "table", "parquet", request.param)
