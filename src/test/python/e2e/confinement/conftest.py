"""In this package every session is confined, and `tmp_path` lies in the home of the user ada."""

import tempfile
from pathlib import Path

import pytest
import requests
from security.clients import bearer

from confinement.site import TOKEN_VARIABLE, Site


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    site = Site(
        tmp_path_factory.mktemp("server"),
        "--delta",
        "--conf=spark.sql.sources.default=parquet",
        "--conf=spark.executorEnv.FOR_WORKERS=given",
        "--conf=hearth.confinement.inherited-variables=SHARED_*",
        "--conf=hearth.confinement.extra-formats=jdbc",
        "--conf=hearth.confinement.extra-confs=my.app.*",
        env={"SHARED_REGION": "north"},
    )
    yield site
    site.close()


@pytest.fixture(autouse=True)
def through_a_gateway(server, monkeypatch):
    """Tests that were written for an open server state their users, as a gateway does."""
    monkeypatch.setenv(TOKEN_VARIABLE, server.gateway)
    monkeypatch.setenv("SPARK_USER", "ada")


@pytest.fixture
def tmp_path(server):
    return Path(tempfile.mkdtemp(prefix="test", dir=server.home()))


@pytest.fixture
def trusted(server):
    spark = server.session("tess", "trusted")
    yield spark
    server.sessions.remove(spark)
    spark.stop()


@pytest.fixture
def admin(server):
    def call(method, path, **options):
        url = f"{server.admin_url}/api/v1{path}"
        return requests.request(method, url, headers=bearer(server.operator), timeout=20, **options)

    return call
