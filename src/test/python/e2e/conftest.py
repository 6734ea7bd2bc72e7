"""Fixtures for the end-to-end tests, which drive the packaged server with real clients."""

import subprocess
import sys

import pytest
import requests
from harness import Server
from pyspark.sql import SparkSession
from pyspark.sql.connect.session import SparkSession as ConnectSession


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The server that most tests share: no authentication, and the default limits."""
    running = Server(tmp_path_factory.mktemp("server"), "--conf", "spark.sql.shuffle.partitions=2")
    try:
        yield running.wait_until_ready()
    finally:
        running.stop()


@pytest.fixture(scope="module")
def start_server(tmp_path_factory):
    """Starts servers with settings of their own, and stops them when the module ends."""
    started = []

    def start(*args, wait=True, **options):
        started.append(Server(tmp_path_factory.mktemp("server"), *args, **options))
        return started[-1].wait_until_ready() if wait else started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture(scope="module", autouse=True)
def no_abandoned_session():
    """PySpark's functions call the first session that is not stopped, even of a dead server."""
    ConnectSession._default_session = ConnectSession._active_session.session = None


@pytest.fixture
def connect(server):
    """Opens Connect sessions, and stops them when the test ends.

    A module gets sessions on a server of its own by overriding the `server` fixture.
    """
    opened = []

    def open_session(user="ada", options=None):
        builder = SparkSession.builder.remote(f"{server.connect_url}/;user_id={user}")
        opened.append(builder.config(map=options or {}).create())
        return opened[-1]

    yield open_session
    for session in opened:
        if server.process.poll() is not None:
            # The client would otherwise retry a stopped server for ten minutes.
            session.client.set_retry_policies([])
        session.stop()


@pytest.fixture
def spark(connect):
    return connect()


@pytest.fixture
def deltas_client(tmp_path_factory, monkeypatch):
    """Lets the test import delta."""
    folder = tmp_path_factory.mktemp("delta")
    install = ["install", "--quiet", "--no-deps", f"--target={folder}", "delta-spark==4.4.1"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, timeout=300)
    monkeypatch.syspath_prepend(folder)


@pytest.fixture
def admin(server):
    """Calls the admin API, and puts the configured limits back when the test ends."""

    def call(method, path, **options):
        return requests.request(method, f"{server.admin_url}/api/v1{path}", timeout=20, **options)

    yield call
    call("DELETE", "/limits")
